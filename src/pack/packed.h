// Some or all tracks of a set as blocks. Giants come last, since a search is then surest of what it can pass
// over. The other blocks take the tracks in order of id, and within each the longest come first.
#pragma once

#include "pack/packer.h"

typedef struct Packed {
    Packer packer; // also packs stored queries
    BlockLimits limits;
    ARRAY(Block) blocks;
    U32s block_of, index_in_block; // of each track of the set, or NO_NUMBER
    size_t track_count, point_count;
} Packed;

// These suit the back ends, unless one is short of memory.
extern const BlockLimits USUAL_LIMITS;

// Packs the ascending `tracks` of the vocabulary's set, which must outlive it. The zeroed `packed` must be
// freed, after a failure too.
Status packed_build(Packed *packed, Vocabulary vocabulary, const U32s *tracks, BlockLimits limits, Pool *pool,
                    Error *error);

// Blocks that repeat places have no runs at first, since only distances need them there.
bool packed_has_all_runs(const Packed *packed);
Status packed_add_runs(Packed *packed, Pool *pool, Error *error);

static inline bool packed_holds(const Packed *packed, uint32_t track) {
    return packed->index_in_block.items[track] != NO_NUMBER;
}

// Leaves it zeroed.
void packed_free(Packed *packed);
