// Spatio-textual similarity: how well each point of one trajectory is matched, in place and in words, by the
// best point of the other. It comes from the research code at github.com/CokeDong/STTSJ-repo.
// query/arithmetic/sts.h has the form that the kernels use.
#include "query/measures/reference.h"

static double mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static Status score_plainly(const Reference *reference, Params params, Sequence rows, Sequence columns,
                            double *score, Error *error) {
    double *row_best = NULL;
    TRY(ALLOCATE(row_best, (size_t)rows.point_count + columns.point_count, error));
    double *column_best = row_best + rows.point_count;
    for (size_t i = 0; i < rows.point_count; i++) {
        for (size_t j = 0; j < columns.point_count; j++) {
            const uint32_t p = rows.places[i];
            const uint32_t q = columns.places[j];
            const double similarity =
                params.alpha * fmax(0, 1 - reference_metres(reference, p, q) / params.max_dist_m) +
                (1 - params.alpha) * reference_dot(reference, p, q);
            row_best[i] = fmax(row_best[i], similarity);
            column_best[j] = fmax(column_best[j], similarity);
        }
    }
    *score = mean(row_best, rows.point_count) + mean(column_best, columns.point_count);
    free(row_best);
    return TRAJDB_OK;
}

const Measure MEASURE_STS = {
    .traits = {.name = "sts",
               .summary = "similarity by place and by words, from 0 to 2",
               .scale = TRAJDB_SCALE_SIMILARITY,
               .is_ordered = false,
               .is_symmetric = true,
               .parameters = (const char *const[]){"alpha", "max_dist", "no_idf", NULL}},
    .reference = score_plainly,
};
