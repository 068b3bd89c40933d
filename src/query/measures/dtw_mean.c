// Dynamic time warping divided by the larger number of points, so that it is in metres at any length.
#include "query/measures/reference.h"

static Status score_plainly(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                            Error *error) {
    TRY(MEASURE_DTW.reference(reference, params, a, b, score, error));
    *score /= MAX(a.point_count, b.point_count);
    return TRAJDB_OK;
}

static double score_outcome(double radians, double rows, double columns) {
    return MEASURE_DTW.score(radians, rows, columns) / rows;
}

const Measure MEASURE_DTW_MEAN = {
    .traits = {.name = "dtw-mean",
               .summary = "dtw for each point of the longer one, in metres",
               .scale = TRAJDB_SCALE_METRES,
               .is_ordered = true,
               .is_symmetric = true,
               .parameters = (const char *const[]){NULL}},
    .reference = score_plainly,
    .recurrence = RECURRENCE_SUMMED_LINKS,
    .divisor = DIVIDE_BY_LONGER,
    .score = score_outcome,
};
