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
    StepsText strategy;                            // of the last query, which its statistics point to
    char default_measure[32], stored_defaults[32]; // which the last trajdb_defaults points to
    Bytes attribute_list;                          // which the last trajdb_summary points to
};

// Also gives the database's default parameters, and warns if its max_dist is in doubt.
Status read_totals(trajdb *db, StoreTotals *totals, Params *defaults, Error *error);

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
