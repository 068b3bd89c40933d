// What stands behind a `trajdb *`, and what the public functions share.
#pragma once

#include "api/engine.h"
#include "api/sized.h"
#include "api/spelling.h"
#include "store/store.h"

struct trajdb {
    Monitor monitor;
    Store *store;
    Engine engine;
    StepsText strategy; // of the last query, which its statistics point to
};

// As store_load, for a call that has no cap on its threads.
Status load_on_one_thread(trajdb *db, unsigned columns, TrackSet *set, Error *error);

// Fills the empty `sorted` with the distinct ids.
Status sort_ids(const char *const *ids, size_t count, StringList *sorted, Error *error);

// For a call that has found one of the ids not to be stored: fails, saying which, and suggests near ones.
Status explain_unknown_id(trajdb *db, const char *const *ids, size_t count, Error *error);

// Sets the numbers of the tracks with these ids, or of all if `ids` is NULL. An unknown id fails, with near
// ones suggested.
Status find_tracks(const StringList *sorted_ids, const char *const *ids, size_t count, U32s *tracks,
                   Error *error);

// Fills and checks `filter` from the caller's, which may be NULL.
Status read_filter(const trajdb_filter *given, trajdb_filter *filter, Error *error);

// Gives the note that a filter has left no trajectory. `has_times` tells whether any trajectory has a time.
void note_that_none_pass(const trajdb *db, const trajdb_filter *filter, bool has_times);
