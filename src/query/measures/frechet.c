// The discrete Fréchet distance (Eiter and Mannila, 1994): the longest link of a warping path, on the path
// where that link is shortest.
#include "query/measures/reference.h"

static double next_cell(PlainCell cell) {
    return fmax(cell.metres, fmin(cell.diagonal, fmin(cell.above, cell.left)));
}

static Status score_plainly(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                            Error *error) {
    return reference_align(reference, params, a, b, (PlainRule){next_cell, INFINITY}, score, error);
}

static Status score_part_plainly(const Reference *reference, Params params, Sequence a, Sequence b,
                                 double *score, Error *error) {
    return reference_align_to_part(reference, params, a, b, (PlainRule){next_cell, INFINITY}, score, error);
}

static double score_outcome(double remoteness, double rows, double columns) {
    (void)rows, (void)columns;
    return metres_of_remoteness(remoteness);
}

static const Measure TO_PART = {
    .traits = {.name = "frechet",
               .scale = TRAJDB_SCALE_METRES,
               .is_ordered = true,
               .parameters = (const char *const[]){NULL}},
    .reference = score_part_plainly,
    .recurrence = RECURRENCE_WORST_LINK_TO_PART,
    .divisor = DIVIDE_BY_NOTHING,
    .score = score_outcome,
};

const Measure MEASURE_FRECHET = {
    .traits = {.name = "frechet",
               .summary = "the widest gap while both move forwards, in metres",
               .scale = TRAJDB_SCALE_METRES,
               .is_ordered = true,
               .is_symmetric = true,
               .parameters = (const char *const[]){NULL}},
    .reference = score_plainly,
    .recurrence = RECURRENCE_WORST_LINK,
    .divisor = DIVIDE_BY_NOTHING,
    .score = score_outcome,
    .to_part = &TO_PART,
};
