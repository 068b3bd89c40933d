// The vector kernels, each a PoolTask, and what they work on. The files in kernels/ are compiled once for
// each instruction set.
#pragma once

#include "query/backend.h"

enum {
    BATCH_QUERIES = 16, // their levels for one place fill half a cache line
    PANEL_SLOTS = 32,   // their levels for one place fill a cache line
    PANEL_LANES = PANEL_SLOTS / LANE_SLOTS,
    STRIP_SLOTS = 256, // of a query, refined at once
    MATMUL_TILE = 16,
};

// What every scan has. bounds[query * members + member] starts at 0.
typedef struct Scan {
    const Block *block, *queries;
    StsModel model;
    uint32_t *bounds;
} Scan;

// A scan through tables takes the queries' slots a panel at a time.
typedef struct TableScan {
    Scan scan;
    uint16_t *levels;  // [place][slot of the panel]
    uint16_t *nearest; // [place][query]: the best level in the panels so far

    float x[PANEL_SLOTS], y[PANEL_SLOTS], z[PANEL_SLOTS];
    uint16_t counted[PANEL_SLOTS]; // all ones, or 0 for padding
    uint32_t owner[PANEL_LANES];
    float per_level[PANEL_LANES];
    const uint32_t *word_row;  // of each word; row 0 is all zeros
    const float *word_weights; // [row][slot of the panel]
} TableScan;

// Float32 offsets from a block's centre, one for each slot.
typedef struct Offsets {
    float *x, *y, *z;
} Offsets;

// A scan by place alone, with no tables.
typedef struct SpaceScan {
    Scan scan;
    Pool *pool;
    Offsets queries;
    float *scratch; // for each worker, three columns of `column_length`
    size_t column_length;
} SpaceScan;

// Where a word occurs in a strip of a query.
typedef struct Posting {
    uint32_t previous; // one more than the index of the word's previous posting, or 0
    uint32_t slot;
    double weight;
} Posting;

// Each worker has its own stretch of each scratch array.
typedef struct Refining {
    Pool *pool;
    const Block *block, *queries;
    StsModel model;
    const Pair *pairs;
    PairSums *sums;
    double *member_best;
    size_t member_slots;
    Posting *postings;
    size_t posting_count;
    uint32_t *last_posting; // for each word; all 0 between pairs
} Refining;

typedef struct Matmul {
    const float *a, *b;
    float *product;
    size_t side;
} Matmul;

typedef struct CpuKernels {
    PoolTask fill_levels;   // TableScan, over places
    PoolTask gather_levels; // TableScan, over members: adds the panel's part of the queries' half
    PoolTask sum_nearest;   // TableScan, over members: adds the members' half, after the last panel
    PoolTask scan_space;    // SpaceScan, over members
    PoolTask refine;        // Refining, over pairs
    PoolTask matmul;        // Matmul, over rows of tiles
    PoolTask order_pairs;   // an array of int32_t, over its pairs
} CpuKernels;

extern const CpuKernels kernels_baseline, kernels_avx2, kernels_avx512;

// Fills the offsets of `count` slots of `block`, from `first_slot`.
static inline void offsets_fill(Offsets offsets, const Block *block, size_t first_slot, size_t count,
                                Vector3 centre) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = block->slot_place[first_slot + i];
        offsets.x[i] = (float)(block->x[place] - centre.x);
        offsets.y[i] = (float)(block->y[place] - centre.y);
        offsets.z[i] = (float)(block->z[place] - centre.z);
    }
}
