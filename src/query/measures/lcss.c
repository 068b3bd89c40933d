// The distance by the longest common subsequence (Vlachos, Kollios and Gunopulos, 2002): the share of the
// shorter trajectory's points that cannot be matched in order.
#include "query/measures/reference.h"

static double next_cell(PlainCell cell) {
    return cell.matches ? cell.diagonal + 1 : fmax(cell.above, cell.left);
}

static Status score_plainly(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                            Error *error) {
    double matches = 0;
    TRY(reference_align(reference, params, a, b, (PlainRule){next_cell, 0}, &matches, error));
    *score = 1 - matches / MIN(a.point_count, b.point_count);
    return TRAJDB_OK;
}

static double score_outcome(double unmatched_rows, double rows, double columns) {
    return 1 - (rows - unmatched_rows) / columns;
}

const Measure MEASURE_LCSS = {
    .traits = {.name = "lcss",
               .summary = "the share of the shorter one that has no match in order",
               .scale = TRAJDB_SCALE_SHARE,
               .is_ordered = true,
               .is_symmetric = true,
               .parameters = (const char *const[]){"eps", NULL}},
    .reference = score_plainly,
    .recurrence = RECURRENCE_UNMATCHED_ROWS,
    .divisor = DIVIDE_BY_SHORTER,
    .score = score_outcome,
};
