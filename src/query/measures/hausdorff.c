// The Hausdorff distance: the farthest that a point of either trajectory is from the other's nearest point.
#include "query/measures/reference.h"

static double directed_hausdorff(const Reference *reference, Sequence from, Sequence to) {
    double farthest = 0;
    for (size_t i = 0; i < from.point_count; i++) {
        double nearest = INFINITY;
        for (size_t j = 0; j < to.point_count && nearest > farthest; j++)
            nearest = fmin(nearest, reference_metres(reference, from.places[i], to.places[j]));
        farthest = fmax(farthest, nearest);
    }
    return farthest;
}

static Status score_plainly(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                            Error *error) {
    (void)params, (void)error;
    *score = fmax(directed_hausdorff(reference, a, b), directed_hausdorff(reference, b, a));
    return TRAJDB_OK;
}

static double score_outcome(double remoteness, double rows, double columns) {
    (void)rows, (void)columns;
    return metres_of_remoteness(remoteness);
}

const Measure MEASURE_HAUSDORFF = {
    .traits = {.name = "hausdorff",
               .summary = "the widest gap between the two, in any order, in metres",
               .scale = TRAJDB_SCALE_METRES,
               .is_ordered = false,
               .is_symmetric = true,
               .parameters = (const char *const[]){NULL}},
    .reference = score_plainly,
    .recurrence = RECURRENCE_NEAREST,
    .divisor = DIVIDE_BY_NOTHING,
    .score = score_outcome,
};
