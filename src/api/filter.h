// The part of a filter that goes by ids and attributes, and what every call that takes a filter shares.
#pragma once

#include "api/handle.h"
#include "query/search/filter.h"

// Fills and checks `filter` from the caller's, which may be NULL.
Status read_filter(const trajdb_filter *given, trajdb_filter *filter, Error *error);

// Lists in ascending order the numbers of the sorted ids that pass `where`, `among` and `exclude`. The store
// must be in a transaction. If the ids `are_all` that are stored, a note counts the listed ids that are not.
Status filter_by_ids(const trajdb_filter *filter, Store *store, const StringList *ids, bool are_all,
                     const Monitor *monitor, U32s *passing, Error *error);

typedef struct UnknownIds {
    size_t count;
    Excerpt first;
} UnknownIds;

// Those of the listed ids that the sorted `ids` lack.
UnknownIds find_unknown_ids(const char *const *listed, size_t count, const StringList *ids);

// Gives the note that a filter has left no trajectory. `has_times` tells whether any trajectory has a time.
void note_that_none_pass(const trajdb *db, const trajdb_filter *filter, bool has_times);
