#include "query/arithmetic/distance.h"

#include "base/array.h"

DistanceModel distance_model(Params params, const Block *queries, const Block *block) {
    const double chord_error = 2 * offset_error(queries, block);
    const double half_angle = params.eps_m / EARTH_RADIUS_M / 2;
    const double chord = 2 * sin(MIN(half_angle, M_PI / 2));
    const double cosine = cos(half_angle);
    return (DistanceModel){.measure = params.measure,
                           .chord_error = (float)chord_error,
                           .eps_chord = (float)((chord + chord_error) * (1 + 0x1p-17)),
                           .eps_remoteness = half_angle >= M_PI / 2 ? 1e50
                                             : chord * chord <= 2   ? chord * chord
                                                                    : 1 / (cosine * cosine)};
}

double distance_score(Measure measure, double outcome, uint32_t points, uint32_t other_points) {
    const double rows = MAX(points, other_points);
    const double columns = MIN(points, other_points);
    if (counts_matches(measure))
        return measure == MEASURE_EDR ? outcome / rows : 1 - (rows - outcome) / columns;
    if (!takes_the_worst(measure))
        return EARTH_RADIUS_M * outcome;
    return EARTH_RADIUS_M * (outcome <= 2 ? 2 * asin(sqrt(outcome) / 2) : M_PI - 2 * asin(1 / sqrt(outcome)));
}
