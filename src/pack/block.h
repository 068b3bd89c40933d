// Trajectories as the kernels read them: padded columns, self-contained, in one allocation.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/geodesy.h"
#include "base/shared.h"

enum {
    // A trajectory's points fill whole bundles of slots; the spare slots repeat its last point, which changes
    // no maximum. So no bundle mixes two trajectories.
    BUNDLE_SLOTS = 8,
    // Valid entries after the last slot, for prefetching.
    SPARE_SLOTS = 32,
    // A coarse bound takes so many slots of a query as one, or so many points of any trajectory as a ball.
    GROUP_SLOTS = 4,
    RUN_POINTS = 16,
    // From so many slots a place, it pays to compute each place once, into a table.
    REPEATS_FOR_TABLES = 4,
};

// Where each trajectory of a block lies, and how much of that is real.
typedef struct StatInfoTable {
    uint32_t count;
    uint32_t *trajectory; // its number in the track set, which is its rank by id
    uint32_t *first_slot; // count + 1 entries
    uint32_t *point_count;
} StatInfoTable;

// A ball round each run of a trajectory's points, laid out in slots and bundles as the points are.
typedef struct Runs {
    bool is_filled;
    bool is_in_order; // so that run r holds the slots from r * RUN_POINTS on
    // Means of a sample. The share of a trajectory's runs that lie by one of them is near 1 for laps or
    // scattered points.
    double usual_radius, overlap;
    uint32_t slot_count;
    uint32_t *first_slot, *bundle_owner;
    uint32_t *centre; // a place
    float *radius;    // a chord
} Runs;

// A giant that repeats its places has each of them once here, laid out in slots as its points are.
typedef struct PlaceTally {
    uint32_t slot_count; // 0 if there is no tally
    uint32_t *first_slot, *length, *slot_place;
    uint32_t *visits; // of each place
} PlaceTally;

// Slots refer to the block's distinct places, places to its distinct word vectors.
typedef struct Block {
    StatInfoTable stat;

    uint32_t point_count, longest; // of all trajectories, and of one
    uint32_t slot_count;
    uint32_t *slot_place;
    uint32_t *bundle_owner; // an index into `stat`
    Runs runs;              // see sketch_runs

    bool is_giant; // it is one trajectory, too long to share a block
    PlaceTally tally;
    bool is_tally; // see block_of_tally

    uint32_t place_count;
    double *x, *y, *z;      // unit vectors
    uint32_t *place_vector; // only where there are terms
    Vector3 centre;         // every place is within `radius` of it
    double radius;

    uint32_t vector_count, longest_vector;
    uint32_t term_count;  // that there is room for
    uint32_t word_count;  // words have the searched set's numbers, which are below this
    uint32_t *first_term; // vector_count + 1 entries
    uint32_t *term_word;  // ascending within a vector
    double *term_weight;  // a vector has length 1, or no terms

    char *memory;
    size_t memory_bytes, bytes_before_runs;
} Block;

// A block takes no more tracks once it has reached one of these.
typedef struct BlockLimits {
    size_t trajectories, slots, terms;
    size_t table_places;   // of a block with words or repeated places, which has a row of a table for each
    size_t streamed_bytes; // on a GPU, where one block is in use while the next arrives
    bool counts_runs;      // among those bytes, also where places repeat
    size_t giant_points;   // from which a track has a block to itself; 0 for never
} BlockLimits;

// A GPU needs so much of a block's memory,
static inline size_t block_copied_bytes(const Block *block, bool with_runs) {
    return with_runs ? block->memory_bytes : block->bytes_before_runs;
}

// and so much for its offsets in float32.
static inline size_t block_offset_bytes(const Block *block, bool with_runs) {
    return ((size_t)block->place_count + (with_runs ? block->runs.slot_count + SPARE_SLOTS : 0)) * 4 *
           sizeof(float);
}

typedef struct TermRange {
    uint32_t first, end;
} TermRange;

// Only for a block that has terms.
SHARED_INLINE TermRange terms_at(const Block *block, uint32_t place) {
    const uint32_t vector = block->place_vector[place];
    const TermRange terms = {block->first_term[vector], block->first_term[vector + 1]};
    return terms;
}

SHARED_INLINE Vector3 place_at(const Block *block, uint32_t place) {
    const Vector3 unit = {block->x[place], block->y[place], block->z[place]};
    return unit;
}

typedef struct Ends {
    Vector3 first, last;
} Ends;

SHARED_INLINE Ends ends_of(const Block *block, uint32_t index) {
    const uint32_t *places = block->slot_place + block->stat.first_slot[index];
    const Ends ends = {place_at(block, places[0]),
                       place_at(block, places[block->stat.point_count[index] - 1])};
    return ends;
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

// A view in which the runs' centres stand for the points. Its counts of points are still the true ones.
static inline Block block_of_runs(const Block *block) {
    Block view = *block;
    view.stat.first_slot = block->runs.first_slot;
    view.slot_count = block->runs.slot_count;
    view.slot_place = block->runs.centre;
    view.bundle_owner = block->runs.bundle_owner;
    return view;
}

// A view in which a tally stands for the points, or else the block as it is. It serves sts, which ignores
// order, given the two functions below.
static inline Block block_of_tally(const Block *block) {
    Block view = *block;
    if (block->tally.slot_count == 0)
        return view;
    view.is_tally = true;
    view.stat.first_slot = block->tally.first_slot;
    view.stat.point_count = block->tally.length;
    view.longest = block->place_count;
    view.slot_count = block->tally.slot_count;
    view.slot_place = block->tally.slot_place;
    view.runs.is_in_order = false;
    return view;
}

// What a slot that is not padding stands for.
SHARED_INLINE uint32_t points_at_slot(const Block *view, size_t slot) {
    return view->is_tally ? view->tally.visits[view->slot_place[slot]] : 1;
}

SHARED_INLINE uint32_t true_point_count(const Block *view, size_t index) {
    return view->is_tally ? view->point_count : view->stat.point_count[index];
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
