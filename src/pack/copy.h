// Makes a block of tracks that have seats by copying their positions, which takes no trigonometry.
#pragma once

#include "pack/packed.h"

// The new block has no words, and a place for each slot. The caller frees `block->memory`, after a failure
// too.
Status packed_copy(const Packed *packed, const uint32_t *tracks, size_t count, Pool *pool, Block *block,
                   Error *error);

// Makes the same block, but hollow, for a device that has the blocks and copies the points itself. Of a
// hollow block's columns, only `stat` and `runs.first_slot` exist. It fills `seats` with the seat of each
// track. The blocks must have their runs.
Status packed_copy_hollow(const Packed *packed, const uint32_t *tracks, size_t count, Block *block,
                          Seat *seats, Error *error);
