#include "query/arithmetic/distance.h"

#include "base/array.h"
#include "base/assertion.h"

DistanceModel distance_model_with_error(Params params, double chord_error) {
    // Otherwise the kernels take whichever side is longer as the rows.
    ASSERT(params.measure->traits.is_symmetric || matches_a_part(params.measure->recurrence));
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

double distance_score(const Measure *measure, double outcome, uint32_t points, uint32_t other_points) {
    return measure->score(outcome, MAX(points, other_points), MIN(points, other_points));
}
