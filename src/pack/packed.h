// A whole track set as blocks. Each block is a run of ids, and within it the longest tracks come first.
#pragma once

#include "pack/packer.h"

typedef struct Packed {
    Packer packer; // also packs stored queries
    ARRAY(Block) blocks;
    U32s index_in_block; // of each track
} Packed;

// The limits that suit the back ends.
BlockLimits packed_default_limits(const TrackSet *set);

// Packs the vocabulary's set, which must outlive it. The zeroed `packed` must be freed, after a failure too.
Status packed_build(Packed *packed, Vocabulary vocabulary, BlockLimits limits, Pool *pool, Error *error);

// Leaves it zeroed.
void packed_free(Packed *packed);
