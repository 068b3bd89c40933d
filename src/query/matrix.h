// The scores of some stored tracks against each other, a row at a time.
#pragma once

#include "query/batch.h"

typedef Status (*MatrixSink)(void *context, size_t row, const float *scores, Error *error);

typedef struct MatrixRequest {
    const U32s *tracks; // ascending
    StsParams params;
    MatrixSink sink;
    void *context;
} MatrixRequest;

// `backend` must have loaded the blocks of `packed`.
Status matrix_run(Packed *packed, Backend *backend, const MatrixRequest *request, Error *error);
