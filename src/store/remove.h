// Takes tracks out of their chunks.
#pragma once

#include "store/transaction.h"

// Removes those of the sorted `ids` that are stored, but not their rows of stat_info. `removed` gets their
// TRACKS and POINTS.
Status remove_tracks(Transaction *transaction, const StringList *ids, Tallies *removed, Error *error);
