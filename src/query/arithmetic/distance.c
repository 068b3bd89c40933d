#include "query/arithmetic/distance.h"

#include "base/array.h"
#include "base/assertion.h"

DistanceModel distance_model_with_error(Params params, double chord_error) {
    ASSERT(params.measure->traits.is_symmetric); // the kernels take whichever side is longer as the rows
    const double half_angle = params.eps_m / EARTH_RADIUS_M / 2;
    const double chord = 2 * sin(MIN(half_angle, M_PI / 2));
    const double cosine = cos(half_angle);
    return (DistanceModel){.recurrence = params.measure->recurrence,
                           .divisor = params.measure->divisor,
                           .chord_error = (float)chord_error,
                           .eps_chord = (float)((chord + chord_error) * (1 + 0x1p-17)),
                           .eps_remoteness = half_angle >= M_PI / 2 ? 1e50
                                             : chord * chord <= 2   ? chord * chord
                                                                    : 1 / (cosine * cosine)};
}

DistanceModel distance_model(Params params, const Block *queries, const Block *block) {
    return distance_model_with_error(params, 2 * offset_error(queries, block));
}

static float float_of(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Floats that are not negative are in the order of their bits, so a binary search finds the limit, to within
// a thousandth that it errs upwards by.
float outcome_limit(const DistanceModel *model, uint32_t least_bound, uint32_t points,
                    uint32_t other_points) {
    enum { BITS_OF_2 = 128 << 23, BITS_OF_A_BILLION = 157 << 23, COARSEST_STEP = 1 << 13 };
    // Past a right angle, a float64 remoteness is no squared chord.
    uint32_t beyond = takes_the_worst(model->recurrence) ? BITS_OF_2 : BITS_OF_A_BILLION;
    if (distance_bound(model, float_of(beyond), points, other_points) >= least_bound)
        return INFINITY;
    for (uint32_t within = 0; beyond - within > COARSEST_STEP;) {
        const uint32_t middle = within + (beyond - within) / 2;
        *(distance_bound(model, float_of(middle), points, other_points) >= least_bound ? &within : &beyond) =
            middle;
    }
    return float_of(beyond);
}

double distance_score(const Measure *measure, double outcome, uint32_t points, uint32_t other_points) {
    return measure->score(outcome, MAX(points, other_points), MIN(points, other_points));
}
