// Stores tracks as chunks that refer to the dictionary for whatever it has.
#pragma once

#include "store/transaction.h"

// Whether entries of so much weight pay for reading the whole dictionary.
bool is_worth_settling(const Manifest *manifest, uint64_t weight);

// `tracks` and `is_new` are as in a Shipment.
Status settle(Transaction *transaction, const TrackSet *set, const U32s *tracks, bool is_new, Error *error);

// Stores new tracks. A few tracks are stored loose, which costs what they hold however large the dictionary
// is.
Status settle_if_worth_it(Transaction *transaction, const TrackSet *set, const U32s *tracks, Error *error);
