// Some or all tracks of a set as blocks. Tracks are added as they are needed, and are never taken out: a
// track that has been deleted or fails a filter stays in its block, and is masked.
//
// Of the tracks that are added together, giants come last, since a search is then surest of what it can pass
// over. The other blocks take the tracks in order of id, and within each the longest come first.
#pragma once

#include "pack/packer.h"

// Open the packer and set the limits before adding tracks. The rest starts as zeros.
typedef struct Packed {
    Packer packer; // also packs stored queries
    BlockLimits limits;
    ARRAY(Block) blocks;
    ARRAY(Seat) seats;    // by the number of a track's summary; later summaries have none
    U64s unmasked_points; // of each block
    size_t additions;     // that have left blocks too large to be packed anew by the next
} Packed;

// These suit the back ends, unless one is short of memory.
extern const BlockLimits USUAL_LIMITS;

static inline Seat packed_seat(const Packed *packed, uint32_t track) {
    const uint32_t summary = packed->packer.set->tracks.items[track].summary;
    return summary < packed->seats.count ? packed->seats.items[summary] : (Seat){NO_NUMBER, 0};
}

static inline bool packed_holds(const Packed *packed, uint32_t track) {
    return packed_seat(packed, track).block != NO_NUMBER;
}

// Packs ascending tracks that have no seats yet. Small blocks at the end are packed anew with them, so that
// the blocks stay few; their masked members lose their seats. After a failure the blocks must be dropped.
Status packed_add(Packed *packed, const U32s *tracks, Pool *pool, Error *error);

// Tells whether adding has left so many blocks that packing everything anew would pay.
bool packed_is_fragmented(const Packed *packed);

// Gives each member the track number that `summary_track` has for its summary, which masks it if that is
// NO_NUMBER.
void packed_mask(Packed *packed, const U32s *summary_track);

// Gives every block the packer's present numbers and weights of words.
Status packed_weigh(Packed *packed, Pool *pool, Error *error);

// Blocks that repeat places have no runs at first, since only a search by the index needs them there.
bool packed_has_all_runs(const Packed *packed);
Status packed_add_runs(Packed *packed, Pool *pool, Error *error);

void packed_drop_blocks(Packed *packed);

// Leaves it zeroed.
void packed_free(Packed *packed);
