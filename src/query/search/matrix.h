// The scores of some stored tracks against each other, a row at a time.
#pragma once

#include "query/search/batch.h"
#include "query/search/work_report.h"

// Up to so many rows, half of the matrix (128 MiB) is kept, so that each pair is scored once.
enum { MOST_MIRRORED_ROWS = 8192 };

typedef Status (*MatrixSink)(void *context, size_t row, const float *scores, Error *error);

typedef struct MatrixRequest {
    const U32s *tracks;
    Params params;
    MatrixSink sink;
    void *context;
    size_t giant_points; // as in a QueryList
    // If this is not NULL, row i has only the columns from i + 1 to just before row_ends[i], and the sink
    // gets only their scores. The ends must not fall from row to row.
    const uint32_t *row_ends;
} MatrixRequest;

// Gives the sink each row in order, and adds the work to the report. The back end must have loaded the blocks
// of `packed`, which must hold the tracks.
Status matrix_run(Packed *packed, Backend *backend, const MatrixRequest *request, WorkReport *report,
                  Error *error);
