// Keeps the ids, lengths and summaries of a set in step with the file, by reading only the chunks that are
// new.
#pragma once

#include "store/store.h"

// The `first_point` of a track whose points have not been read.
#define NOT_LOADED SIZE_MAX

struct Manifest;

// The chunk that gave a track its summary.
typedef struct Home {
    uint64_t checksum;
    bool is_tail;
} Home;

typedef ARRAY(Home) Homes;

// Zeroed, it goes with an empty set.
typedef struct Catalog {
    Homes homes; // of each track
    U64s chunks; // the checksums of all that have been read, ascending
} Catalog;

// Makes the set's tracks those of a manifest of version 2, in the store's transaction. A track whose stamp is
// the same keeps its summary and its points. The others get new summaries, and are NOT_LOADED.
//
// `*is_in_step` is false if the file does not follow from the state that the catalog knew, as after a backup
// has been restored. The set and the catalog must then be freed, as after a failure.
Status catalog_update(Catalog *catalog, Store *store, const struct Manifest *manifest, Pool *pool,
                      TrackSet *set, bool *is_in_step, Error *error);

// Starts an empty catalog for a set that load_tracks has just filled from this manifest. The set gets room
// for its summaries, but that room holds nothing until catalog_fill_summaries.
Status catalog_adopt(Catalog *catalog, const struct Manifest *manifest, TrackSet *set, Error *error);

// Reads the summary of every track, for a set that is in step with the manifest. The summaries keep their
// numbers.
Status catalog_fill_summaries(Store *store, const struct Manifest *manifest, Pool *pool, TrackSet *set,
                              Error *error);

void catalog_free(Catalog *catalog);
