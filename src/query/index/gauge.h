// A measure as the grading of summaries sees it.
#pragma once

#include "base/summary.h"
#include "query/arithmetic/distance.h"

typedef struct Gauge {
    bool is_distance;
    DistanceModel distance;
    float eps_ticks;
    float loss_per_tick, grade_per_half; // of sts
    Direction facing;                    // DIRECTION_OPPOSITE for reversed queries
} Gauge;

#ifndef __cplusplus
// Under sts, the grades hold only if words add nothing to the scores.
static inline Gauge gauge_for(Params params, Direction facing) {
    Gauge gauge = {.is_distance = is_distance(params.measure), .facing = facing};
    if (gauge.is_distance) {
        gauge.distance = distance_model_with_error(params, 0);
        gauge.eps_ticks = gauge.distance.eps_chord * TICKS_PER_RADIUS;
    } else {
        gauge.loss_per_tick = (float)(EARTH_RADIUS_M / params.max_dist_m / TICKS_PER_RADIUS * (1 - 0x1p-17));
        gauge.grade_per_half = (float)(params.alpha * 1e6 * (1 + 0x1p-17));
    }
    return gauge;
}

// The gauge that ranks tracks by how alike their outlines are.
static inline Gauge gauge_for_seeds(const Measure *measure, Direction facing) {
    const Recurrence recurrence = matches_a_part(measure->recurrence) ? RECURRENCE_WORST_LINK_TO_PART
                                  : measure->traits.is_ordered        ? RECURRENCE_WORST_LINK
                                                                      : RECURRENCE_NEAREST;
    return (Gauge){.is_distance = true, .distance.recurrence = recurrence, .facing = facing};
}
#endif
