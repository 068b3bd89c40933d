// Cuts tracks into chunks, sends the entries that several chunks use to the dictionary, and stores them all.
#pragma once

#include "store/transaction.h"

typedef struct Shipment {
    const TrackSet *set;
    const U32s *tracks; // in id order; NULL for all of a set that is
    PartKind kind;      // any kind that holds tracks; only PART_CHUNK adds to the dictionary

    // For each kind of entry, either nothing or each one's number in the dictionary, if it has one there.
    // They are used up as scratch.
    U32s *dictionary_numbers;

    bool is_arriving; // its entries are new to the census
    bool is_new;      // its tracks get the transaction's stamp and, unless they are tails, rows in stat_info
} Shipment;

Status layout_write(Transaction *transaction, const Shipment *shipment, Error *error);

// The same for new tracks that do not use the dictionary.
Status layout_write_loose(Transaction *transaction, const TrackSet *set, const U32s *tracks, PartKind kind,
                          Error *error);

// What rewriting a chunk costs, in points.
uint64_t chunk_weight(const Counts *count);

// The chunk_weight at which a database of so many points closes a chunk.
uint64_t full_chunk_weight(uint64_t points);
