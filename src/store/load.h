// Reads whole parts into one track set, on every thread.
#pragma once

#include "store/manifest.h"

// Fills the empty `set` with the dictionary's entries, under their own numbers.
Status load_dictionary(Store *store, const Manifest *manifest, Pool *pool, TrackSet *set, Error *error);
