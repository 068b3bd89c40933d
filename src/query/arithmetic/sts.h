// The sts measure as the kernels see it: constants for a float32 upper bound, and for the float64 score.
// docs/internals/margins.md derives the room that the bound leaves for rounding.
#pragma once

#include <stdbool.h>

#include "pack/block.h"
#include "query/arithmetic/bound.h"
#include "query/measures/measure.h"

// ---- The upper bound ----
//
// With c the float32 chord between two points' offsets from the block's centre, a pair's level is
//
//     ceil(min(one, space * clamp(top - c * (arc1 + c^2 * (arc3 + c^2 * arc5)), 0, 1) + text * dot))
//
// The constants lean so that, whatever the rounding, this is at least `one` times the pair's similarity.
// It is exactly 0 for pairs well out of range with no word in common, so such scores need no refining.
//
// A level only rises as c falls. So it also bounds two balls, given the gap between them.

// Fine levels fit in 16 bits. Coarse levels fit in 8, and are worked out with less care: arc3 and arc5 are
// left out, the root may be too large by 2^-11 of itself, and the constants may be multiplied out.
#define FINE_ONE 32768.0F
#define COARSE_ONE 255.0F

// Offsets are scaled by at most this for coarse levels, so that their squares fit in float32. A smaller scale
// only makes the bounds looser.
#define MOST_COARSE_SCALE 1e15F

typedef struct StsBound {
    float top, arc1, arc3, arc5;
    float space, text, one;
} StsBound;

// A score's bound is a sum of summands, each a fixed-point number with BOUND_FRACTION_BITS.
// What one level of one point adds to the bound, for a trajectory of `point_count` points.
SHARED_INLINE float bound_per_level(float one, uint32_t point_count) {
    return (float)(1 << BOUND_FRACTION_BITS) * (1 + 0x1p-20F) / (one * (float)point_count);
}

SHARED_INLINE uint32_t bound_summand(float levels, float per_level) {
    const float summand = levels * per_level;
    const uint32_t whole = (uint32_t)summand;
    return whole + ((float)whole < summand);
}

// What the summed levels of some of a trajectory's points add to the bound.
SHARED_INLINE uint32_t half_bound(const StsBound *bound, uint64_t levels, uint32_t point_count) {
    return bound_summand((float)levels, bound_per_level(bound->one, point_count));
}

// ---- The exact score ----
//
// Each point's best similarity is rounded to a fixed-point integer before it is added up, so that the sum is
// the same in any order. sts_exact.h has the arithmetic before that.

typedef struct StsExact {
    double alpha, text_weight;
    double loss_per_radian;
    double range; // a chord from which on closeness is exactly 0
    int halvings; // of an angle, to bring those that matter within reach of a short series
} StsExact;

// The integer that stands for a similarity of 1: as large as a sum of `point_count` allows.
SHARED_INLINE double exact_unit(uint32_t point_count) {
    return point_count <= (1 << 17) ? 0x1p45 : 0x1p37;
}

SHARED_INLINE uint64_t exact_fixed(double similarity, double unit) {
    return (uint64_t)llrint(similarity * unit);
}

// Whether two balls may have points within `reach` of each other, given the squared chord between their
// centres. It errs towards yes by more than any rounding.
SHARED_INLINE bool run_is_in_reach(float square, float reach, float radii) {
    const float most = (reach + radii) * (1 + 0x1p-16F) + 1e-15F;
    return square <= most * most;
}

// One side's half of a score.
static inline double sts_half(uint64_t sum, uint32_t point_count) {
    return (double)sum / exact_unit(point_count) / point_count;
}

// ---- Both, for one batch of queries and one block ----

typedef struct StsModel {
    StsBound fine, coarse;
    StsExact exact;
} StsModel;

// Works out the constants for a batch of queries against a block.
StsModel sts_model(Params params, const Block *queries, const Block *block);
