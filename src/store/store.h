// The database file. Every call is one transaction and holds no lock afterwards.
#pragma once

#include "base/pool.h"
#include "base/tracks.h"

enum { STORE_FORMAT_VERSION = 1 };

typedef struct Store Store;

// With `may_create`, a missing file is accepted and left to the first store_add. `monitor` must outlive the
// store.
Status store_open(const char *path, bool may_create, Monitor *monitor, Store **store, Error *error);

// Accepts NULL.
void store_close(Store *store);

// What to read besides the ids and the tracks' lengths and radii.
typedef enum StoreParts {
    READ_POINTS = 1 << 0, // point_place and places; needed by all below
    READ_TIMES = 1 << 1,
    READ_LABELS = 1 << 2,
    READ_TERMS = 1 << 3, // with the words
} StoreParts;

// Tells one state of one database from every other.
typedef uint64_t StoreState;

// Fills the empty `set`, sorted. With `only_ids` (sorted), the set has those of them that are stored, and
// perhaps others. The caller frees the set, after a failure too. `state` may be NULL.
Status store_read(Store *store, unsigned parts, const StringList *only_ids, TrackSet *set, StoreState *state,
                  Error *error);

Status store_state(Store *store, StoreState *state, Error *error);

typedef struct StoreAdded {
    uint64_t trajectories, points, unchanged;
} StoreAdded;

// Adds the tracks of a sorted set. One that is already stored is left alone if it is the same, and fails the
// whole call with TRAJDB_CONFLICT if it is not.
Status store_add(Store *store, const TrackSet *set, Pool *pool, StoreAdded *added, Error *error);
