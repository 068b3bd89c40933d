// The measures other than sts, as the kernels see them.
//
// Each fills a table with a row for each point of the longer trajectory and a column for each of the other's
// (query/arithmetic/distance_cell.h). A table's `outcome` is in units that suit the kernels:
//
//     hausdorff, frechet   a squared chord
//     dtw                  radians
//     lcss                 the rows that match no column
//     edr                  edits
//
// A float32 outcome, or a lower limit on one, becomes a bound here, with room for all its rounding.
#pragma once

#include <string.h>

#include "pack/block.h"
#include "query/arithmetic/bound.h"
#include "query/measures/measure.h"

typedef struct DistanceModel {
    Measure measure;
    float chord_error;     // by which rounding the offsets can lengthen a chord
    float eps_chord;       // no longer float32 chord can be within eps
    double eps_remoteness; // see query/arithmetic/distance_exact.h
} DistanceModel;

#ifndef __cplusplus
DistanceModel distance_model(Params params, const Block *queries, const Block *block);

// The score that a float64 outcome stands for, between trajectories of so many points.
double distance_score(Measure measure, double outcome, uint32_t points, uint32_t other_points);
#endif

SHARED_INLINE bool counts_matches(Measure measure) {
    return measure == MEASURE_LCSS || measure == MEASURE_EDR;
}

// Whether an outcome is that of its worst pair of points, and not a sum.
SHARED_INLINE bool takes_the_worst(Measure measure) {
    return measure == MEASURE_HAUSDORFF || measure == MEASURE_FRECHET;
}

// The cell above the table after so many columns, and that to its left after so many rows.
SHARED_INLINE double top_border(Measure measure, uint32_t columns) {
    if (counts_matches(measure))
        return measure == MEASURE_EDR ? columns : 0;
    return columns == 0 && measure != MEASURE_HAUSDORFF ? 0 : HUGE_VAL;
}

SHARED_INLINE double left_border(Measure measure, uint32_t rows) {
    return counts_matches(measure) ? rows : top_border(measure, rows);
}

// ---- Bounds ----

// Each step down is about 6e-5 more, as in the bits of a float. All under a micrometre has the top grade.
SHARED_INLINE uint32_t grade_of_metres(float metres) {
    enum { MICROMETRE_BITS = (127 - 20) << 23, DROPPED_BITS = 9 };
    const float clamped = metres > 0x1p-20F ? (metres < 0x1p60F ? metres : 0x1p60F) : 0x1p-20F;
    uint32_t bits = 0;
    memcpy(&bits, &clamped, sizeof bits);
    return TOP_GRADE - ((bits - MICROMETRE_BITS) >> DROPPED_BITS);
}

// The millionths by which the printed score falls short of 1, or one more where it lies on a half.
SHARED_INLINE uint32_t grade_of_share(uint64_t part, uint64_t whole) {
    return part >= whole ? 0 : 1000000 - (uint32_t)((part * 2000000 + whole - 1) / (2 * whole));
}

// It only falls as `outcome` rises.
SHARED_INLINE uint32_t distance_bound(const DistanceModel *model, float outcome, uint32_t points,
                                      uint32_t other_points) {
    const uint32_t rows = points > other_points ? points : other_points;
    const uint32_t columns = points + other_points - rows;
    if (counts_matches(model->measure)) {
        const uint32_t count = (uint32_t)(outcome < 0x1p24F ? outcome : 0x1p24F); // as far as float32 counts
        const uint32_t spare_rows = rows - columns;
        return bound_of_grade(model->measure == MEASURE_EDR
                                  ? grade_of_share(count, rows)
                                  : grade_of_share(count > spare_rows ? count - spare_rows : 0, columns));
    }
    float radians = 0;
    if (takes_the_worst(model->measure)) {
        // Every term of the series for an arc is positive, so its first three are a lower bound.
        const float chord = sqrtf(outcome) - model->chord_error;
        radians = chord * (1 + chord * chord * (1.0F / 24 + chord * chord * (3.0F / 640))) * (1 - 0x1p-18F);
    } else {
        const float steps = (float)(rows + columns);
        radians = outcome * (1 - (steps + 64) * 0x1p-23F) - steps * 2 * model->chord_error;
    }
    return bound_of_grade(grade_of_metres(radians * (float)EARTH_RADIUS_M));
}

// ---- A lower limit on an outcome, from the balls round runs of points ----
//
// Every point meets some point of the other trajectory, at best its nearest. So each side gives a limit: the
// worst or the sum of what its runs contribute.

// `apart` is the least chord from the run's centre, which is one of its points, to a ball of the other side.
SHARED_INLINE float run_contribution(const DistanceModel *model, float apart, float radius, uint32_t points) {
    const float gap = takes_the_worst(model->measure) ? apart : apart - radius;
    if (counts_matches(model->measure))
        return gap > model->eps_chord ? (float)points : 0;
    if (gap <= 0 || points == 0)
        return 0;
    return takes_the_worst(model->measure) ? gap * gap : gap * (float)points;
}

SHARED_INLINE float larger_float(float a, float b) {
    return a > b ? a : b;
}

SHARED_INLINE float add_contribution(Measure measure, float so_far, float more) {
    return takes_the_worst(measure) ? larger_float(so_far, more) : so_far + more;
}

typedef struct SideLimit {
    float contributions;
    uint32_t points;
} SideLimit;

// Every warping path also pairs the first points, and the last.
SHARED_INLINE uint32_t coarse_distance_bound(const DistanceModel *model, SideLimit a, SideLimit b,
                                             Ends a_ends, Ends b_ends) {
    const float first = (float)vector_square(vector_difference(a_ends.first, b_ends.first));
    const float last = (float)vector_square(vector_difference(a_ends.last, b_ends.last));
    const uint32_t rows = a.points > b.points ? a.points : b.points;
    float outcome = larger_float(a.contributions, b.contributions);
    if (model->measure == MEASURE_FRECHET)
        outcome = larger_float(outcome, larger_float(first, last));
    if (model->measure == MEASURE_DTW)
        outcome = larger_float(outcome, sqrtf(first) + (rows > 1 ? sqrtf(last) : 0));
    // No more rows can match than either side has points that can.
    if (counts_matches(model->measure))
        outcome = larger_float(a.contributions + (float)(rows - a.points),
                               b.contributions + (float)(rows - b.points));
    return distance_bound(model, outcome, a.points, b.points);
}
