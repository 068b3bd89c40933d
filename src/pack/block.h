// A block holds some trajectories in the form that the kernels read: as padded columns, in one allocation,
// with no reference to anything outside. docs/internals/block.md has a drawing.
//
// The stored trajectories are packed into a few blocks, and each batch of queries is packed as a block too.
// The trajectories of a block are its members.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/geodesy.h"
#include "base/shared.h"

enum {
    // A slot holds one point of a member. Each member fills whole bundles of so many slots, and the slots
    // past its end repeat its last point, which changes no maximum. So no bundle mixes two members.
    BUNDLE_SLOTS = 8,
    HALF_BUNDLE_SLOTS = BUNDLE_SLOTS / 2,
    // A column of slots has so many more valid entries after its last, for prefetching.
    SPARE_SLOTS = 32,
    // The search for a point's nearest takes so many consecutive points as one run.
    RUN_POINTS = 16,
    // A block repeats its places if it has so many slots for each place. A level table then pays.
    REPEATS_FOR_TABLES = 4,
    // In such a block, so many slots count as one towards its limit, since each further block would need a
    // level table of much the same places.
    REPEATED_SLOTS = 8,
};

// Says where each member lies among the slots. Each column has an entry for each member.
typedef struct StatInfoTable {
    uint32_t count;
    uint32_t *trajectory;  // its track number in the set, or UINT32_MAX while it is masked
    uint32_t *summary;     // the number of its summary, which does not change when other tracks come and go
    uint32_t *first_slot;  // has one more entry, which is the end of the last member
    uint32_t *length;      // its slots that are not padding
    uint32_t *point_count; // its points; this equals `length` except in a view
} StatInfoTable;

// A ball round each run of each member. The runs are laid out in slots and bundles as the points are.
typedef struct Runs {
    bool is_filled;   // by sketch_runs
    bool is_in_order; // run r of a member still holds its slots from r * RUN_POINTS on
    // These two are means over a sample of the runs. The overlap is the share of a member's runs that lie
    // near the sampled run, and is close to 1 for laps or scattered points.
    double usual_radius, overlap;
    uint32_t slot_count;
    uint32_t *first_slot, *length, *bundle_owner;
    uint32_t *centre; // the place of the run's middle point
    float *radius;    // as a chord
} Runs;

// A giant that repeats its places has a tally, which lists each place once with its number of visits. The
// places are laid out in slots as the points are.
typedef struct PlaceTally {
    uint32_t slot_count; // 0 if there is no tally
    uint32_t *first_slot, *length, *slot_place;
    uint32_t *visits; // of each place
} PlaceTally;

typedef uint64_t RegionSet; // with a bit for each region; see pack/regions.h

// Where the places and the members are, very roughly. Only the CPU reads them.
typedef struct Regions {
    bool are_filled; // by regions_fill
    uint8_t *of_place;
    RegionSet *of_member;
} Regions;

// Slots refer to the block's distinct places, and places refer to its distinct word vectors.
typedef struct Block {
    StatInfoTable stat;

    uint32_t point_count; // of all members
    uint32_t longest;     // the largest `length` of a member
    uint32_t slot_count;
    uint32_t *slot_place;
    uint32_t *bundle_owner; // the member that each bundle belongs to
    Runs runs;
    Regions regions;

    bool is_giant; // its only member is a giant; see query/strategy/giants.h
    PlaceTally tally;
    bool is_tally; // it is a view whose slots are those of the tally

    uint32_t place_count;
    double *x, *y, *z;      // each place as a unit vector
    uint32_t *place_vector; // each place's word vector, if the block has terms
    Vector3 centre;         // every place is within `radius` of it
    double radius;

    uint32_t vector_count, longest_vector;
    uint32_t term_count;    // that there is room for
    uint32_t word_count;    // words have the searched set's numbers, which are below this
    uint32_t *vector_label; // of each vector, in the set
    uint32_t *first_term;   // of each vector, and then the end of the last
    uint32_t *term_word;    // ascending within a vector
    double *term_weight;    // a vector has length 1, or no terms

    // These tell a device which parts of its copy are out of date. No two blocks have the same serial number,
    // and a block gets a new serial number when its slots are reordered.
    // The editions count the changes to `stat.trajectory`, and to the columns from `first_term` to
    // `term_weight`.
    uint64_t serial, mask_edition, weight_edition;

    char *memory;
    size_t memory_bytes, bytes_before_runs;
} Block;

// Where a track lies among the blocks.
typedef struct Seat {
    uint32_t block, member; // the block is UINT32_MAX if the track is not packed
} Seat;

// A block takes no more tracks once it has reached one of these limits.
typedef struct BlockLimits {
    size_t trajectories, slots, terms;
    size_t table_places;   // the places of a block that may need a level table
    size_t streamed_bytes; // on a GPU, where one block is in use while the next arrives
    bool counts_runs;      // those bytes include the runs, even of a block that repeats its places
    size_t giant_points;   // a track with so many points has a block to itself; 0 for never
} BlockLimits;

// The bytes of the block's memory that a GPU needs a copy of.
static inline size_t block_copied_bytes(const Block *block, bool with_runs) {
    return with_runs ? block->memory_bytes : block->bytes_before_runs;
}

// The bytes that a GPU needs besides, for the offsets from the block's centre in float32.
static inline size_t block_offset_bytes(const Block *block) {
    return (size_t)block->place_count * 4 * sizeof(float);
}

typedef struct TermRange {
    uint32_t first, end;
} TermRange;

// Finds the terms of a place's word vector. The block must have terms.
SHARED_INLINE TermRange terms_at(const Block *block, uint32_t place) {
    const uint32_t vector = block->place_vector[place];
    const TermRange terms = {block->first_term[vector], block->first_term[vector + 1]};
    return terms;
}

SHARED_INLINE Vector3 place_at(const Block *block, uint32_t place) {
    const Vector3 unit = {block->x[place], block->y[place], block->z[place]};
    return unit;
}

// Fills one slot of the runs, for a run of `count` points at these places.
SHARED_INLINE void fill_run(const Block *block, size_t slot, const uint32_t *places, size_t count) {
    const uint32_t centre = places[count / 2];
    double farthest = 0;
    for (size_t i = 0; i < count; i++) {
        const double square =
            vector_square(vector_difference(place_at(block, places[i]), place_at(block, centre)));
        farthest = square > farthest ? square : farthest;
    }
    block->runs.centre[slot] = centre;
    // The margin covers the float32 rounding of as much of a chord as the radius takes off it.
    block->runs.radius[slot] = (float)(sqrt(farthest) * (1 + 0x1p-17));
}

// The most by which a chord between a query and a member grows when their offsets from the block's centre are
// rounded to float32.
static inline double offset_error(const Block *queries, const Block *block) {
    const double query_reach =
        sqrt(vector_square(vector_difference(queries->centre, block->centre))) + queries->radius;
    return 0x1p-24 * (block->radius + query_reach);
}

static inline bool block_repeats_places(const Block *block) {
    return block->slot_count / REPEATS_FOR_TABLES >= block->place_count;
}

SHARED_INLINE uint32_t runs_for(uint32_t point_count) {
    return (point_count + RUN_POINTS - 1) / RUN_POINTS;
}

static inline uint32_t run_slots_for(uint32_t point_count) {
    return (runs_for(point_count) + BUNDLE_SLOTS - 1) / BUNDLE_SLOTS * BUNDLE_SLOTS;
}

// A view is a copy of a Block in which each slot is a place of the tally, so that a kernel which goes through
// slots has less to do. Only the slots change, and the counts of points stay the true ones. For a block with
// no tally, the view equals the block. It suits only a measure that ignores order.
static inline Block block_of_tally(const Block *block) {
    Block view = *block;
    if (block->tally.slot_count == 0)
        return view;
    view.is_tally = true;
    view.stat.first_slot = block->tally.first_slot;
    view.stat.length = block->tally.length;
    view.longest = block->place_count;
    view.slot_count = block->tally.slot_count;
    view.slot_place = block->tally.slot_place;
    view.runs.is_in_order = false;
    return view;
}

// The number of points that a slot of block_of_tally stands for, unless the slot is padding.
SHARED_INLINE uint32_t points_at_slot(const Block *view, size_t slot) {
    return view->is_tally ? view->tally.visits[view->slot_place[slot]] : 1;
}

// The number of points that `count` slots of a member of block_of_tally stand for, from `first` on.
SHARED_INLINE uint32_t points_in_slots(const Block *view, uint32_t member, size_t first, size_t count) {
    const size_t end = (size_t)view->stat.first_slot[member] + view->stat.length[member];
    uint32_t points = 0;
    for (size_t slot = first; slot < first + count && slot < end; slot++)
        points += points_at_slot(view, slot);
    return points;
}

#ifdef __cplusplus
extern "C" {
#endif

// Points the columns into `memory` as the counts require, and sets `memory_bytes`. With NULL it only
// measures. A copy of the memory, on the GPU too, needs only this to become a block.
void block_lay_out(Block *block, char *memory);

#ifdef __cplusplus
}
#endif
