// The vector kernels, each a PoolTask, and what they work on. The files in kernels/ are compiled once for
// each instruction set.
#pragma once

#include "cpu/word_rows.h"
#include "query/device/backend.h"
#include "query/index/walk.h"

enum {
    // A table has a row of at most a cache line for each place: 32 fine levels, or 64 coarse ones.
    ROW_BYTES = 64,
    NARROWEST_ROW = 16, // in levels
    PIECE_BYTES = 16,
    BATCH_QUERIES = ROW_BYTES,
    TIGHTENED_SLOTS = 32, // of a query, scored at once
    STRIP_SLOTS = 256,    // of a query, refined at once
    MOST_LANES = 16,      // of any vector
    MATMUL_TILE = 16,
};

// What every scan has. bounds[query * members + member] starts at 0. Tightening has a bound for each pair of
// its list in place of that.
typedef struct Scan {
    const Block *block, *queries;
    const Job *job;
    bool is_coarse;
    StsBound bound;
    uint32_t *bounds;
} Scan;

// The columns of a panel that belong to one query.
typedef struct Segment {
    uint32_t query, first, end;
    float per_level;
} Segment;

// A part of a segment, as the bytes to keep of those at an offset in a row.
typedef struct Piece {
    uint32_t query, offset;
    uint8_t keep[PIECE_BYTES];
} Piece;

// A row's worth of columns. A column is one slot of a query or, in a coarse scan, a group of them.
typedef struct Panel {
    size_t width; // 16, 32 or 64 columns, of which the last may be spare
    float x[GROUP_SLOTS][ROW_BYTES], y[GROUP_SLOTS][ROW_BYTES], z[GROUP_SLOTS][ROW_BYTES];
    uint32_t points[ROW_BYTES]; // that a column stands for
    size_t segment_count, piece_count;
    Segment segments[ROW_BYTES];
    Piece pieces[ROW_BYTES];
    WordRows words;
} Panel;

// A scan through tables takes a row's worth of queries at a time, and their columns a panel at a time.
// Kernels read up to ROW_BYTES past either table.
typedef struct LevelScan {
    Scan scan;
    size_t first_query, query_count;
    uint8_t *levels;  // [place][column of the panel]
    uint8_t *nearest; // [place][query]: the best level in the panels so far
    Panel panel;
} LevelScan;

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
    size_t query_parts; // of each member, which are items of their own
    const Pair *pairs;  // for tighten_space
} SpaceScan;

typedef struct MemberPoint {
    float x, y, z;
    uint32_t place;
    TermRange terms;
    int32_t best; // level
} MemberPoint;

// Each worker has its own stretch of each scratch array.
typedef struct WordTightening {
    Scan scan;
    Pool *pool;
    const Pair *pairs;
    uint32_t *word_row; // all 0 between tasks
    float *word_weights;
    MemberPoint *points;
    size_t weight_room, point_room;
} WordTightening;

// Where a word occurs in a strip of a query.
typedef struct Posting {
    uint32_t previous; // one more than the index of the word's previous posting, or 0
    uint32_t slot;
    double weight;
} Posting;

// Kernels add to the zeroed sums. Each worker has its own stretch of each scratch array; but the parts of a
// pair share that of its number for the member's best similarities, and leave them there to be summed.
typedef struct Refining {
    Pool *pool;
    const Block *block, *queries; // views of any tallies
    StsModel model;
    bool with_words;
    const Pair *pairs;
    size_t parts; // of each pair, which are items of their own
    PairSums *sums;
    double *scratch; // the member's best similarities or, by chords, both sides' balls
    size_t scratch_doubles;
    Posting *postings;
    size_t posting_count;
    uint32_t *last_posting; // for each word; all 0 between tasks
} Refining;

// Work on whole pairs: on the listed pairs or, in a scan, on every query with every member.
typedef struct PairWork {
    const Job *job;
    const Block *block, *queries;
    Pool *pool;
    const Pair *pairs;
    PairSums *sums;
    uint32_t *bounds; // as in a Scan
    double *scratch;
    size_t scratch_doubles; // for each worker
} PairWork;

static inline double *scratch_of(const PairWork *work, unsigned worker) {
    return work->scratch + work->scratch_doubles * worker;
}

static inline uint32_t least_bound_of(const PairWork *work, Pair pair) {
    return work->job->least_bounds ? work->job->least_bounds[pair.query] : 0;
}

typedef struct Matmul {
    const float *a, *b;
    float *product;
    size_t side;
} Matmul;

typedef struct CpuKernels {
    PoolTask fill_levels;          // LevelScan, over places
    PoolTask gather_levels;        // LevelScan, over members: adds the panel's part of the queries' half
    PoolTask sum_nearest;          // LevelScan, over members: adds the members' half, after the last panel
    PoolTask scan_space;           // SpaceScan, over members and parts
    PoolTask tighten_space;        // SpaceScan, over pairs
    PoolTask tighten_words;        // WordTightening, over pairs
    PoolTask refine_by_pairs;      // Refining, over pairs and parts
    PoolTask refine_by_chords;     // the same
    PoolTask refine_while_sifting; // PairWork, over pairs
    PoolTask tighten_by_near_runs; // PairWork, over pairs
    PoolTask scan_distances;       // PairWork, over members and queries
    PoolTask tighten_distances;    // PairWork, over pairs
    PoolTask refine_distances;     // PairWork, over pairs
    PoolTask matmul;               // Matmul, over rows of tiles
    PoolTask order_pairs;          // an array of int32_t, over its pairs
    IndexWalker walk_index;
} CpuKernels;

extern const CpuKernels kernels_baseline, kernels_avx2, kernels_avx512;

static inline void offsets_fill_one(Offsets offsets, const Block *block, uint32_t place, Vector3 centre) {
    *offsets.x = (float)(block->x[place] - centre.x);
    *offsets.y = (float)(block->y[place] - centre.y);
    *offsets.z = (float)(block->z[place] - centre.z);
}

// Fills the offsets of `count` slots of `block`, from `first_slot`.
static inline void offsets_fill(Offsets offsets, const Block *block, size_t first_slot, size_t count,
                                Vector3 centre) {
    for (size_t i = 0; i < count; i++, offsets.x++, offsets.y++, offsets.z++)
        offsets_fill_one(offsets, block, block->slot_place[first_slot + i], centre);
}

// What points [first, first + count) of a trajectory add to its sum, given their best similarities.
static inline uint64_t sum_similarities(const Block *view, size_t index, size_t first, size_t count,
                                        const double *best) {
    const double unit = exact_unit(view->stat.point_count[index]);
    const size_t first_slot = view->stat.first_slot[index] + first;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exact_fixed(best[i], unit) * points_at_slot(view, first_slot + i);
    return sum;
}
