// The sts measure as the kernels see it: constants for a float32 upper bound, and for the float64 score.
#pragma once

#include <stdbool.h>

#include "pack/block.h"
#include "query/rank.h"

typedef struct StsParams {
    double alpha;
    double max_dist_m;
} StsParams;

// ---- The upper bound ----
//
// With c the float32 chord between two points' offsets from the block's centre, a pair's level is
//
//     ceil(min(LEVEL_ONE, space * clamp(top - c * (arc1 + c^2 * (arc3 + c^2 * arc5)), 0, 1) + text * dot))
//
// The constants lean so that, whatever the rounding, this is at least LEVEL_ONE times the pair's similarity.
// It is exactly 0 for pairs well out of range with no word in common, so such scores need no refining.

#define LEVEL_ONE 32768.0F

typedef struct StsBound {
    float top, arc1, arc3, arc5;
    float space, text;
} StsBound;

// A score's bound is a sum of shares, each a fixed-point number with this many bits of fraction.
enum { BOUND_FRACTION_BITS = 30, MAX_MILLIONTHS = 2000000 };

// What one level of one point adds to the bound, for a trajectory of `point_count` points.
SHARED_INLINE float bound_per_level(uint32_t point_count) {
    return (float)(1 << BOUND_FRACTION_BITS) / LEVEL_ONE * (1 + 0x1p-20F) / (float)point_count;
}

SHARED_INLINE uint32_t bound_share(float levels, float per_level) {
    const float share = levels * per_level;
    const uint32_t whole = (uint32_t)share;
    return whole + ((float)whole < share);
}

// A key that the trajectory's true key does not exceed.
SHARED_INLINE RankKey bound_key(uint32_t bound, uint32_t trajectory) {
    const uint64_t millionths =
        ((uint64_t)bound * 1000000 + (1 << BOUND_FRACTION_BITS) - 1) >> BOUND_FRACTION_BITS;
    return rank_key(millionths < MAX_MILLIONTHS ? (uint32_t)millionths : (uint32_t)MAX_MILLIONTHS,
                    trajectory);
}

// ---- The exact score ----
//
// Each point's best similarity is rounded to a fixed-point integer before it is added up, so that the sum is
// the same in any order. sts_exact.h has the arithmetic before that.

typedef struct StsExact {
    double alpha, text_weight;
    double loss_per_radian;
    int halvings; // of an angle, to bring those that matter within reach of a short series
    // False if the shortest chord gives a point its best similarity. Words undo that, and so does a range
    // that nears the antipode, where chords hardly differ.
    bool pair_by_pair;
} StsExact;

// The integer that stands for a similarity of 1: as large as a sum of `point_count` allows.
SHARED_INLINE double exact_unit(uint32_t point_count) {
    return point_count <= (1 << 17) ? 0x1p45 : 0x1p37;
}

SHARED_INLINE uint64_t exact_fixed(double similarity, double unit) {
    return (uint64_t)llrint(similarity * unit);
}

typedef struct PairSums {
    uint64_t query, member; // over each side's points
} PairSums;

static inline double exact_score(PairSums sums, uint32_t query_points, uint32_t member_points) {
    return (double)sums.query / exact_unit(query_points) / query_points +
           (double)sums.member / exact_unit(member_points) / member_points;
}

// ---- Both, for one batch of queries and one block ----

typedef struct StsModel {
    bool with_words; // false if words cannot count
    StsBound bound;
    StsExact exact;
} StsModel;

StsModel sts_model(StsParams params, const Block *queries, const Block *block);
