// Every pair is refined: a scan's 16-bit bounds are too coarse to serve as scores.
#include "query/matrix.h"

typedef struct Matrix {
    Packed *packed;
    const MatrixRequest *request;
    Batch batch;
    ARRAY(float) scores; // [row of the batch][column]
    ARRAY(Pair) pairs;
    ARRAY(PairSums) sums;
} Matrix;

// The tracks of columns [first, first + width) are in the block.
static Status score_columns(Matrix *matrix, size_t number, size_t first, size_t width, Error *error) {
    const U32s *tracks = matrix->request->tracks;
    const Block *rows = &matrix->batch.block;
    const Block *block = &matrix->packed->blocks.items[number];
    const size_t count = rows->stat.count * width;
    TRY(ARRAY_RESIZE(matrix->pairs, count, error));
    TRY(ARRAY_RESIZE(matrix->sums, count, error));
    for (size_t i = 0; i < count; i++)
        matrix->pairs.items[i] = (Pair){
            (uint32_t)(i / width), matrix->packed->index_in_block.items[tracks->items[first + i % width]]};

    Backend *backend = matrix->batch.backend;
    const Job job = {.block = number, .model = sts_model(matrix->request->params, rows, block)};
    TRY(backend->ops->refine(backend, &job, matrix->pairs.items, count, matrix->sums.items, error));
    for (size_t i = 0; i < count; i++) {
        const Pair pair = matrix->pairs.items[i];
        matrix->scores.items[pair.query * tracks->count + first + i % width] =
            (float)exact_score(matrix->sums.items[i], rows, block, pair);
    }
    return TRAJDB_OK;
}

static Status score_next_rows(Matrix *matrix, Error *error) {
    const MatrixRequest *request = matrix->request;
    const U32s *tracks = request->tracks;
    TRY(batch_next(&matrix->batch, error));
    TRY(batch_send(&matrix->batch, false, error));
    const size_t rows = matrix->batch.block.stat.count;
    TRY(ARRAY_RESIZE(matrix->scores, rows * tracks->count, error));
    for (size_t number = 0, tracks_so_far = 0, end = 0; number < matrix->packed->blocks.count; number++) {
        const size_t first = end;
        tracks_so_far += matrix->packed->blocks.items[number].stat.count;
        while (end < tracks->count && tracks->items[end] < tracks_so_far)
            end++;
        if (end > first)
            TRY(score_columns(matrix, number, first, end - first, error));
    }
    for (size_t row = 0; row < rows; row++)
        TRY(request->sink(request->context, matrix->batch.first + row,
                          matrix->scores.items + row * tracks->count, error));
    return TRAJDB_OK;
}

Status matrix_run(Packed *packed, Backend *backend, const MatrixRequest *request, Error *error) {
    const QueryList rows = {&packed->packer, request->tracks->items, request->tracks->count};
    Matrix matrix = {.packed = packed, .request = request, .batch = {.list = rows, .backend = backend}};
    matrix.batch.most_queries = backend->batch_results / MAX(rows.count, 1);
    Status status = TRAJDB_OK;
    while (status == TRAJDB_OK && batch_has_next(&matrix.batch))
        status = score_next_rows(&matrix, error);
    batch_free(&matrix.batch);
    ARRAY_FREE(matrix.scores);
    ARRAY_FREE(matrix.pairs);
    ARRAY_FREE(matrix.sums);
    return status;
}
