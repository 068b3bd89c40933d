// Every pair is refined: a scan's bounds are too coarse to serve as scores.
#include "query/search/matrix.h"

// Rows that have their own ends are short, so a batch needs so many times as many to keep every thread busy.
enum { SHORT_ROWS_PER_ROW = 16 };

typedef struct Matrix {
    Packed *packed;
    const MatrixRequest *request;
    Batch batch;
    size_t width;          // the most columns that a row has
    ARRAY(float) scores;   // [row of the batch][column, counted from the row's first]
    float *above_diagonal; // a column at a time; NULL for a larger matrix
    ARRAY(Pair) pairs;
    U32s columns_in_block;
    U32s columns; // of the pairs, counted from their rows' first
    ARRAY(PairSums) sums;
    WorkReport *report;
} Matrix;

// Each point's best match is itself, which saves a long trajectory from meeting all its own points.
static float score_with_itself(Params params, const Block *rows, uint32_t query) {
    if (is_distance(params.measure))
        return 0;
    const uint32_t *places = rows->slot_place + rows->stat.first_slot[query];
    const uint32_t points = rows->stat.point_count[query];
    double with_words = 0;
    for (size_t i = 0; rows->term_count > 0 && i < points; i++) {
        const TermRange terms = terms_at(rows, places[i]);
        with_words += terms.first < terms.end;
    }
    return (float)(2 * (params.alpha + (1 - params.alpha) * with_words / points));
}

static size_t first_column(const MatrixRequest *request, size_t row) {
    return request->row_ends ? row + 1 : 0;
}

static size_t end_of_row(const MatrixRequest *request, size_t row) {
    return request->row_ends ? request->row_ends[row] : request->tracks->count;
}

static Status list_pairs(Matrix *matrix, size_t number, Error *error) {
    const MatrixRequest *request = matrix->request;
    const uint32_t rows = (uint32_t)matrix->batch.block.stat.count;
    U32s *in_block = &matrix->columns_in_block;
    matrix->pairs.count = matrix->columns.count = in_block->count = 0;
    const size_t end = end_of_row(request, matrix->batch.first + rows - 1);
    for (size_t column = first_column(request, matrix->batch.first); column < end; column++)
        if (packed_seat(matrix->packed, request->tracks->items[column]).block == number)
            TRY(ARRAY_PUSH(*in_block, (uint32_t)column, error));
    for (uint32_t query = 0, passed = 0; query < rows; query++) {
        const size_t row = matrix->batch.first + query;
        const size_t first = first_column(request, row);
        while (passed < in_block->count && in_block->items[passed] < (matrix->above_diagonal ? row : first))
            passed++;
        for (size_t i = passed; i < in_block->count && in_block->items[i] < end_of_row(request, row); i++) {
            const size_t column = in_block->items[i];
            const Pair pair = {query, packed_seat(matrix->packed, request->tracks->items[column]).member};
            if (column == row && request->params.direction != DIRECTION_OPPOSITE) {
                matrix->scores.items[query * matrix->width + column] =
                    score_with_itself(request->params, &matrix->batch.block, query);
                continue;
            }
            TRY(ARRAY_PUSH(matrix->pairs, pair, error));
            TRY(ARRAY_PUSH(matrix->columns, (uint32_t)(column - first), error));
        }
    }
    return ARRAY_RESIZE(matrix->sums, matrix->pairs.count, error);
}

static Status score_pairs(Matrix *matrix, size_t number, bool keeps_the_better, Error *error) {
    const Block *rows = &matrix->batch.block;
    const Block *block = &matrix->packed->blocks.items[number];
    Backend *backend = matrix->batch.backend;
    const Situation situation = situation_of(backend->can, matrix->request->params, PRUNE_NEVER, rows, block);
    const Job job = job_for(&situation, rows, block, number);
    uint64_t point_pairs = 0;
    TRY(backend->ops->refine(backend, &job, matrix->pairs.items, matrix->pairs.count, matrix->sums.items,
                             error));
    for (size_t i = 0; i < matrix->pairs.count; i++) {
        const Pair pair = matrix->pairs.items[i];
        float *kept = &matrix->scores.items[pair.query * matrix->width + matrix->columns.items[i]];
        const float score = (float)exact_score(&job, matrix->sums.items[i], rows, block, pair);
        *kept = keeps_the_better ? fminf(*kept, score) : score;
        point_pairs += (uint64_t)rows->stat.point_count[pair.query] * block->stat.point_count[pair.member];
    }
    work_report_add(matrix->report, (StepsTaken){.strategy = job.strategy}, point_pairs, point_pairs);
    return TRAJDB_OK;
}

// Keeps the right part of a row, and completes its left part from the rows before.
static void mirror(float *above_diagonal, size_t row, float *scores, size_t count) {
    memcpy(scores, above_diagonal + row * (row + 1) / 2, row * sizeof *scores);
    for (size_t column = row + 1; column < count; column++)
        above_diagonal[column * (column + 1) / 2 + row] = scores[column];
}

static Status score_blocks(Matrix *matrix, bool keeps_the_better, Error *error) {
    TRY(batch_send(&matrix->batch, false, error));
    for (size_t number = 0; number < matrix->packed->blocks.count; number++) {
        TRY(list_pairs(matrix, number, error));
        if (matrix->pairs.count > 0)
            TRY(score_pairs(matrix, number, keeps_the_better, error));
    }
    return TRAJDB_OK;
}

static Status score_next_rows(Matrix *matrix, Error *error) {
    const MatrixRequest *request = matrix->request;
    const Direction direction = request->params.direction;
    TRY(batch_next(&matrix->batch, error));
    const size_t rows = matrix->batch.block.stat.count;
    TRY(ARRAY_RESIZE(matrix->scores, rows * matrix->width, error));
    if (direction != DIRECTION_OPPOSITE)
        TRY(score_blocks(matrix, false, error));
    if (direction != DIRECTION_SAME) {
        TRY(batch_reverse(&matrix->batch, error));
        TRY(score_blocks(matrix, direction == DIRECTION_EITHER, error));
    }
    for (size_t row = matrix->batch.first; row < matrix->batch.first + rows; row++) {
        float *scores = matrix->scores.items + (row - matrix->batch.first) * matrix->width;
        if (matrix->above_diagonal)
            mirror(matrix->above_diagonal, row, scores, matrix->width);
        TRY(request->sink(request->context, row, scores, error));
    }
    return TRAJDB_OK;
}

Status matrix_run(Packed *packed, Backend *backend, const MatrixRequest *request, WorkReport *report,
                  Error *error) {
    const QueryList rows = {&packed->packer, request->tracks->items, request->tracks->count,
                            request->giant_points, false};
    Matrix matrix = {.packed = packed,
                     .request = request,
                     .batch = {.list = rows,
                               .backend = backend,
                               .source = packed,
                               .needs_words = !is_distance(request->params.measure)},
                     .report = report};
    for (size_t row = 0; row < rows.count; row++)
        matrix.width = MAX(matrix.width, end_of_row(request, row) - first_column(request, row));
    matrix.batch.most_queries = MIN(backend->batch_results / MAX(matrix.width, 1),
                                    backend->batch_queries * (request->row_ends ? SHORT_ROWS_PER_ROW : 1));
    Status status =
        !request->row_ends && request->params.measure->traits.is_symmetric && rows.count <= MOST_MIRRORED_ROWS
            ? ALLOCATE(matrix.above_diagonal, rows.count * (rows.count + 1) / 2, error)
            : TRAJDB_OK;
    while (status == TRAJDB_OK && batch_has_next(&matrix.batch))
        status = score_next_rows(&matrix, error);
    batch_free(&matrix.batch);
    free(matrix.above_diagonal);
    ARRAY_FREE(matrix.scores);
    ARRAY_FREE(matrix.pairs);
    ARRAY_FREE(matrix.columns_in_block);
    ARRAY_FREE(matrix.columns);
    ARRAY_FREE(matrix.sums);
    return status;
}
