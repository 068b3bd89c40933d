// Cuts tracks into chunks, sends the entries that several chunks use to the dictionary, and stores them all.
#pragma once

#include "store/transaction.h"

typedef struct Shipment {
    const TrackSet *set;
    const U32s *tracks; // in id order; NULL for all of a set that is
    PartKind kind;      // PART_CHUNK, or PART_LOOSE to leave the dictionary out of it

    // For each kind of entry, either nothing or each one's number in the dictionary, if it has one there.
    // They are used up as scratch.
    U32s *dictionary_numbers;

    bool is_arriving; // its entries are new to the census
    bool needs_rows;  // in stat_info
} Shipment;

Status layout_write(Transaction *transaction, const Shipment *shipment, Error *error);

// What rewriting a chunk costs, in points.
uint64_t chunk_weight(const Counts *count);

// The chunk_weight at which a database of so many points closes a chunk.
uint64_t full_chunk_weight(uint64_t points);
