// The distances as the kernels see them: the constants of a job, and how an outcome of a cell table
// (query/measures/recurrence.h) becomes a bound. docs/internals/margins.md derives the room that is left
// for rounding.
#pragma once

#include <string.h>

#include "pack/block.h"
#include "query/arithmetic/bound.h"
#include "query/measures/measure.h"

typedef struct DistanceModel {
    Recurrence recurrence;
    Divisor divisor;
    float chord_error;     // the most by which rounding the offsets to float32 can lengthen a chord
    float eps_chord;       // two points with a longer float32 chord cannot be within eps
    double eps_remoteness; // the remoteness of two points that are exactly eps apart
} DistanceModel;

#ifndef __cplusplus
// Works out the constants for a batch of queries against a block.
DistanceModel distance_model(Params params, const Block *queries, const Block *block);

// The same, where chords can be too long by `chord_error`.
DistanceModel distance_model_with_error(Params params, double chord_error);

// Returns the score that a float64 outcome stands for, between trajectories of so many points.
double distance_score(const Measure *measure, double outcome, uint32_t points, uint32_t other_points);
#endif

// ---- Bounds ----

// The grade of a distance in metres is taken from the upper bits of its float, so each grade down is about
// 0.006% farther. Every distance under a micrometre has the top grade.
SHARED_INLINE uint32_t grade_of_metres(float metres) {
    enum { MICROMETRE_BITS = (127 - 20) << 23, DROPPED_BITS = 9 };
    const float clamped = metres > 0x1p-20F ? (metres < 0x1p60F ? metres : 0x1p60F) : 0x1p-20F;
    uint32_t bits = 0;
    memcpy(&bits, &clamped, sizeof bits);
    return TOP_GRADE - ((bits - MICROMETRE_BITS) >> DROPPED_BITS);
}

// The grade of a share is the number of millionths by which its printed score falls short of 1: a share of
// 1/4 has the grade 750000. A share that lies on half a millionth gets the higher grade.
SHARED_INLINE uint32_t grade_of_share(uint64_t part, uint64_t whole) {
    return part >= whole ? 0 : 1000000 - (uint32_t)((part * 2000000 + whole - 1) / (2 * whole));
}

// Turns a float32 outcome, or a lower limit on one, into a bound. The bound never rises as the outcome does.
SHARED_INLINE uint32_t distance_bound(const DistanceModel *model, float outcome, uint32_t points,
                                      uint32_t other_points) {
    const uint32_t rows = points > other_points ? points : other_points;
    const uint32_t columns = points + other_points - rows;
    const uint32_t divisor = divisor_value(model->divisor, rows, columns);
    float radians = 0;
    switch (cost_kind(model->recurrence)) {
    case COST_MISMATCH: {
        const uint32_t count = (uint32_t)(outcome < 0x1p24F ? outcome : 0x1p24F); // as far as float32 counts
        // The rows beyond the number of columns could never have matched, and do not count.
        const uint32_t spare = model->recurrence == RECURRENCE_UNMATCHED_ROWS ? rows - columns : 0;
        return bound_of_grade(grade_of_share(count > spare ? count - spare : 0, divisor));
    }
    case COST_REMOTENESS: {
        // Every term of the series for an arc is positive, so its first three are a lower limit.
        const float chord = sqrtf(outcome) - model->chord_error;
        radians = chord * (1 + chord * chord * (1.0F / 24 + chord * chord * (3.0F / 640))) * (1 - 0x1p-18F);
        break;
    }
    case COST_ANGLE: {
        const float steps = (float)(rows + columns);
        radians = outcome * (1 - (steps + 64) * 0x1p-23F) - steps * 2 * model->chord_error;
        break;
    }
    }
    const float metres = radians * (float)EARTH_RADIUS_M;
    return bound_of_grade(grade_of_metres(divisor == 1 ? metres : metres / (float)divisor));
}

SHARED_INLINE float float_of(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Returns a limit, perhaps INFINITY, such that every larger outcome has a bound below `least_bound`. It holds
// for outcomes of either precision.
//
// Floats that are not negative are in the order of their bits, so a binary search finds the limit, to within
// a thousandth that it errs upwards by.
SHARED_INLINE float outcome_limit(const DistanceModel *model, uint32_t least_bound, uint32_t points,
                                  uint32_t other_points) {
    enum { BITS_OF_2 = 128 << 23, BITS_OF_A_BILLION = 157 << 23, COARSEST_STEP = 1 << 13 };
    // Past a right angle, a float64 remoteness is no squared chord.
    uint32_t beyond = takes_the_worst(model->recurrence) ? (uint32_t)BITS_OF_2 : (uint32_t)BITS_OF_A_BILLION;
    if (distance_bound(model, float_of(beyond), points, other_points) >= least_bound)
        return INFINITY;
    for (uint32_t within = 0; beyond - within > COARSEST_STEP;) {
        const uint32_t middle = within + (beyond - within) / 2;
        *(distance_bound(model, float_of(middle), points, other_points) >= least_bound ? &within : &beyond) =
            middle;
    }
    return float_of(beyond);
}

SHARED_INLINE float larger_float(float a, float b) {
    return a > b ? a : b;
}

// Every point meets some point of the other trajectory, at best its nearest. So each side gives a limit on a
// summed outcome: the sum over its points of the chord to that nearest point, or the number of its points
// whose nearest is beyond eps.
typedef struct SideLimit {
    float sum;
    uint32_t points;
} SideLimit;

SHARED_INLINE uint32_t bound_of_sides(const DistanceModel *model, SideLimit a, SideLimit b) {
    const uint32_t rows = a.points > b.points ? a.points : b.points;
    // No more rows can match than either side has points that can.
    const float outcome = counts_matches(model->recurrence) ? larger_float(a.sum + (float)(rows - a.points),
                                                                           b.sum + (float)(rows - b.points))
                                                            : larger_float(a.sum, b.sum);
    return distance_bound(model, outcome, a.points, b.points);
}
