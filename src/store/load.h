// Reads whole parts into one track set, on every thread.
#pragma once

#include "store/manifest.h"

typedef struct PartChoice {
    const Part *part;
} PartChoice;

typedef ARRAY(PartChoice) PartList;

// Fills the empty `set` with these parts one after another, unsorted. If the columns have points, the list
// must start with the whole dictionary. With `lets_go`, the store's transaction ends once the pages have been
// fetched.
Status load_parts(Store *store, const PartList *parts, unsigned columns, bool lets_go, Pool *pool,
                  TrackSet *set, Error *error);

// Fills the empty `set` with the dictionary's entries, under their own numbers.
Status load_dictionary(Store *store, const Manifest *manifest, Pool *pool, TrackSet *set, Error *error);

// Fills the empty `set` with all tracks, whole and in id order. The words lie as in the file, so in no order
// and perhaps more than once.
Status load_tracks(Store *store, const Manifest *manifest, unsigned columns, bool lets_go, Pool *pool,
                   TrackSet *set, Error *error);
