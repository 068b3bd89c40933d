// The vector kernels, each a PoolTask, and what they work on. The files in kernels/ are compiled once for
// each instruction set.
#pragma once

#include <stdatomic.h>

#include "cpu/word_rows.h"
#include "query/arithmetic/sharpening.h"
#include "query/device/backend.h"
#include "query/device/line_kernels.h"
#include "query/index/walk.h"

enum {
    // A table of fine levels has a row of at most a cache line for each place.
    ROW_BYTES = 64,
    ROW_LEVELS = ROW_BYTES / 2,
    NARROWEST_ROW = 16, // in levels
    // A table of groups has a row of 8, 16 or 32 coarse levels for each place. The narrowest row is for one
    // query.
    NARROWEST_GROUPS = 8,
    GROUP_COLUMNS = 32,
    GROUP_PANEL_SLOTS = (GROUP_COLUMNS - 1) * BUNDLE_SLOTS,
    STAGED_PLACES = 32, // are filled at once, and a table of coarse levels has room for a multiple of so many
    TABULATED_PLACES = 2 * ROW_BYTES,
    BATCH_QUERIES = 64,
    TIGHTENED_SLOTS = 128, // of a query, scored at once at most
    STRIP_SLOTS = 256,     // of a query, refined at once
    MOST_LANES = 16,       // of any vector
    MOST_NEAR_BALLS = 32,
    LEG_RUNS = 16,
    PANEL_PATCHES = 128,
    MATMUL_TILE = 16,
};

// What every scan has. bounds[query * members + member] starts at 0. Tightening has a bound for each pair of
// its list in place of that.
typedef struct Scan {
    const Block *block, *queries;
    const Job *job;
    StsBound bound;
    uint32_t *bounds;
} Scan;

// The columns of a panel that belong to one query.
typedef struct Segment {
    uint32_t query, first, end;
    float per_level;
} Segment;

// A row's worth of the queries' slots, each a column.
typedef struct Panel {
    size_t width; // 16 or 32 columns, of which the last may be spare
    float x[ROW_LEVELS], y[ROW_LEVELS], z[ROW_LEVELS];
    uint32_t points[ROW_LEVELS]; // that a column stands for
    size_t segment_count;
    Segment segments[ROW_LEVELS / BUNDLE_SLOTS];
    WordRows words;
} Panel;

// A scan through tables takes a row's worth of queries at a time, and their columns a panel at a time.
// Kernels read up to ROW_BYTES past either table.
typedef struct LevelScan {
    Scan scan;
    size_t first_query, query_count;
    uint16_t *levels;  // [place][column of the panel]
    uint16_t *nearest; // [place][query]: the best level in the panels so far
    Panel panel;
} LevelScan;

// How a place's level against a group is found. The last two ways take the group's nearest position and its
// heaviest weight of each word, though these may be of different slots. They are cheaper but looser, and
// leave nothing to sharpen by.
typedef enum GroupFill {
    FILL_BY_SLOTS,  // a group is a bundle, and each of its slots gets a level
    FILL_BY_HALVES, // a group is half a bundle, and the nearest of its slots counts
    FILL_BY_BALLS,  // a group is a bundle, and the nearest point of a ball round it counts
} GroupFill;

static inline size_t slots_per_group(GroupFill fill) {
    return fill == FILL_BY_HALVES ? HALF_BUNDLE_SLOTS : BUNDLE_SLOTS;
}

// Some whole queries, or a part of one long query. In a row of the table of groups, each group of the panel
// has a column from the front, and each query has a column from the back for its best level of all.
typedef struct GroupPanel {
    size_t first_query, query_count;
    size_t first_slot, group_count;
    size_t width;
    bool starts_query, ends_query;
    // The points that places are measured from: [slot] under FILL_BY_SLOTS, and otherwise [point][column].
    float x[GROUP_PANEL_SLOTS + MOST_LANES], y[GROUP_PANEL_SLOTS + MOST_LANES],
        z[GROUP_PANEL_SLOTS + MOST_LANES];
    float radius[GROUP_COLUMNS];           // of each group under FILL_BY_BALLS, and otherwise 0
    uint32_t per_level[GROUP_COLUMNS];     // what a level of each group adds to a bound; 0 past the groups
    uint8_t query_ends[GROUP_COLUMNS / 2]; // the column after each query's last group
    uint8_t own[GROUP_COLUMNS / 2][GROUP_COLUMNS]; // all bits set in the columns of each query's groups
    WordRows words;
} GroupPanel;

// Balls that hold every place within range of the slots of a pass. A place outside them is far: its levels
// depend only on its words, so it shares a row with the other far places that have its word vector.
typedef struct NearPlaces {
    const Block *block;
    RegionSet regions; // that are within range
    size_t ball_count;
    Vector3 centres[MOST_NEAR_BALLS];
    double squares[MOST_NEAR_BALLS]; // of the radii
    // The first rows are those of the word vectors, or without words just one row.
    bool with_words;
    size_t far_rows;
    atomic_size_t rows;
    uint32_t *row_of;   // each place
    uint32_t *place_of; // each row from `far_rows` on
} NearPlaces;

// A bound by groups takes the queries in passes. A pass is one panel, or all panels of one long query.
typedef struct GroupScan {
    Scan scan;
    GroupFill fill;
    double scale; // of all offsets, such that a chord of 1 takes one level off, or under FILL_BY_SLOTS one
                  // part of a level
    size_t first_slot, end_slot; // of the pass
    uint8_t *levels;             // [panel][row][slot of the panel]; only under FILL_BY_SLOTS
    uint8_t *groups;             // [row][column of the panel]; or NULL
    size_t rows;                 // of both tables
    const NearPlaces *near;      // or NULL if each place has the row with its own number
    RegionSet regions_in_range;  // of the slots of the pass
    // If so, a member with no point in those regions is far, and just gets the most that words alone can
    // give.
    bool passes_over_far;
    uint32_t far_bound;
    GroupPanel panel;
    Sharpening *sharpenings; // for each query of the pass
    uint16_t *member_halves; // [query of the pass][member], for sharpening
} GroupScan;

// The rows of the panel that starts at this slot.
static inline uint8_t *levels_of_panel(const GroupScan *table, size_t slot) {
    return table->levels + round_up(table->rows, STAGED_PLACES) * (slot - table->first_slot);
}

// What the points of each patch have of one word.
typedef struct PatchWord {
    float most[PANEL_PATCHES],
        mean[PANEL_PATCHES]; // the largest weight; the sum of the weights over all the query's points
} PatchWord;

// A bound by patches takes the patches of its one query a panel at a time.
typedef struct PatchScan {
    Scan scan;
    float low[3][PANEL_PATCHES], high[3][PANEL_PATCHES]; // the corners of each patch's box, as offsets
    float share[PANEL_PATCHES];                          // of the query's points
    float heaviest;                                      // the largest sum of the weights of one point
    const uint32_t *row_of;                              // each word, or 0 if the panel lacks it
    const PatchWord *words;
    size_t rows;

    uint32_t least_bound; // a member with a lower bound is passed over
    float *slot_best;     // of each slot of the block: its best similarity so far
    double *query_halves; // of each member, so far
    // Each worker has `rows` of both.
    uint32_t *gain_of; // each row; all 0 between members
    struct PatchGain {
        uint32_t row;
        float most[PANEL_PATCHES];
    } * gains;
} PatchScan;

// A nearest table is [panel][place][member of the panel], with ROW_BYTES members to a panel.
typedef struct NearestTable {
    const Block *block;
    Cohort cohort;
    size_t places;
    uint8_t *levels;
} NearestTable;

// Fills the rows of `count` places in a nearest table, from their levels against the places of its block.
typedef struct Tabulating {
    NearestTable table;
    size_t first, count;
    const uint8_t *levels; // [place of the block][TABULATED_PLACES]
} Tabulating;

typedef struct Shortlist {
    _Atomic RankKey ceiling;
    uint32_t count;
    atomic_flag is_locked;
} Shortlist;

// Bounds the pairs of two cohorts, a panel of each at a time.
typedef struct CohortCrossing {
    const AllPairs *plan;
    NearestTable tables[2];
    bool is_one_cohort;
    Shortlist *lists;
    RankKey *keys; // [track][shortlist_room]
} CohortCrossing;

// Drops all but the best `kept` keys.
void shortlist_trim(Shortlist *list, RankKey *keys, uint32_t kept);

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

// The doubles that the balls of a trajectory's runs and legs take.
static inline size_t ball_doubles(uint32_t points) {
    return 4 *
           ((size_t)run_slots_for(points) + round_up(divide_up(runs_for(points), LEG_RUNS), BUNDLE_SLOTS));
}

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
    PoolTask find_near_places;     // NearPlaces, over places
    PoolTask fill_groups;          // GroupScan, over rows
    PoolTask gather_groups;        // GroupScan, over members: adds the panel's part of the bounds
    PoolTask sharpen;              // GroupScan, over members: takes one turn for every query of the pass
    PoolTask meet_patches;         // PatchScan, over members
    PoolTask tabulate;             // Tabulating, over panels
    PoolTask cross_cohorts;        // CohortCrossing, over pairs of panels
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
    LineKernels lines;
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
