// The ledgers say how many points have each word, so that the idf needs no pass over the points. A change
// adds a ledger of its gains and losses, and the sum of all ledgers is the database's vocabulary.
#pragma once

#include "base/vocabulary.h"
#include "store/manifest.h"

// Fills the empty vocabulary of a file of version 2.
Status ledger_read(Store *store, const Manifest *manifest, Vocabulary *vocabulary, Error *error);

// Stores the changes, which it uses up. With `merges_all`, one ledger is left, which has no deleted word.
Status ledger_write(Store *store, Manifest *manifest, Vocabulary *changes, bool merges_all, Error *error);
