// Makes a block of tracks that have seats by copying their positions, which takes no trigonometry.
#pragma once

#include "pack/packed.h"

// The new block has no words, and a place for each slot. The caller frees `block->memory`, after a failure
// too.
Status packed_copy(const Packed *packed, const uint32_t *tracks, size_t count, Pool *pool, Block *block,
                   Error *error);
