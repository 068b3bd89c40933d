// Takes tracks out of their chunks.
#pragma once

#include "store/transaction.h"

// Removes those of the sorted `ids` that are stored, but not their rows of stat_info or their words from the
// ledgers. `will_return` says that all their points are to be written again.
Status remove_tracks(Transaction *transaction, const StringList *ids, bool will_return, Error *error);

// Removes the tracks with those rows and words, but not their attributes, and counts the tracks and the
// points. It fails if an id is not stored.
Status remove_wholly(Transaction *transaction, const StringList *ids, Counts *removed, Error *error);

// Removes only the tails of tracks.
Status remove_tails(Transaction *transaction, const StringList *ids, Error *error);
