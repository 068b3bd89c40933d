// The edit distance on real sequences (Chen, Özsu and Oria, 2005), divided by the larger number of points.
#include "query/measures/reference.h"

static double next_cell(PlainCell cell) {
    return fmin(cell.diagonal + !cell.matches, fmin(cell.above, cell.left) + 1);
}

static Status score_plainly(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                            Error *error) {
    double edits = 0;
    TRY(reference_align(reference, params, a, b, (PlainRule){next_cell, 1}, &edits, error));
    *score = edits / MAX(a.point_count, b.point_count);
    return TRAJDB_OK;
}

static double score_outcome(double edits, double rows, double columns) {
    (void)columns;
    return edits / rows;
}

const Measure MEASURE_EDR = {
    .traits = {.name = "edr",
               .summary = "the share of points that must be edited to make them equal",
               .scale = TRAJDB_SCALE_SHARE,
               .is_ordered = true,
               .is_symmetric = true,
               .parameters = (const char *const[]){"eps", NULL}},
    .reference = score_plainly,
    .recurrence = RECURRENCE_EDITS,
    .divisor = DIVIDE_BY_LONGER,
    .score = score_outcome,
};
