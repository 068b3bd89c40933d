// Dynamic time warping (Berndt and Clifford, 1994): the least sum of the links along a warping path.
#include "query/measures/reference.h"

static double next_cell(PlainCell cell) {
    return cell.metres + fmin(cell.diagonal, fmin(cell.above, cell.left));
}

static Status score_plainly(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                            Error *error) {
    return reference_align(reference, params, a, b, (PlainRule){next_cell, INFINITY}, score, error);
}

static Status score_part_plainly(const Reference *reference, Params params, Sequence a, Sequence b,
                                 double *score, Error *error) {
    return reference_align_to_part(reference, params, a, b, (PlainRule){next_cell, INFINITY}, score, error);
}

static double score_outcome(double radians, double rows, double columns) {
    (void)rows, (void)columns;
    return EARTH_RADIUS_M * radians;
}

static const Measure TO_PART = {
    .traits = {.name = "dtw",
               .scale = TRAJDB_SCALE_METRES,
               .is_ordered = true,
               .parameters = (const char *const[]){NULL}},
    .reference = score_part_plainly,
    .recurrence = RECURRENCE_SUMMED_LINKS_TO_PART,
    .divisor = DIVIDE_BY_NOTHING,
    .score = score_outcome,
};

const Measure MEASURE_DTW = {
    .traits = {.name = "dtw",
               .summary = "the sum of the gaps while both move forwards, in metres",
               .scale = TRAJDB_SCALE_METRES,
               .is_ordered = true,
               .is_symmetric = true,
               .parameters = (const char *const[]){NULL}},
    .reference = score_plainly,
    .recurrence = RECURRENCE_SUMMED_LINKS,
    .divisor = DIVIDE_BY_NOTHING,
    .score = score_outcome,
    .to_part = &TO_PART,
};
