// Makes a block of tracks that have seats by copying from their blocks, which is quicker than packing them
// anew.
#pragma once

#include "pack/packed.h"

// The new block has a place for each slot. With words it also has a vector for each slot, and so the points
// must have fewer than 2^31 terms in all. The caller frees `block->memory`, after a failure too.
Status packed_copy(const Packed *packed, const uint32_t *tracks, size_t count, bool with_words, Pool *pool,
                   Block *block, Error *error);

// Makes the same block without words, but hollow, for a device that has the blocks and copies the points
// itself. Of a hollow block's columns, only `stat` and `runs.first_slot` exist. It fills `seats` with the
// seat of each track. The blocks must have their runs.
Status packed_copy_hollow(const Packed *packed, const uint32_t *tracks, size_t count, Pool *pool,
                          Block *block, Seat *seats, Error *error);
