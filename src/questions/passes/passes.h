// Who went along these routes? docs/questions.md defines a pass.
#pragma once

#include "questions/inquiry.h"
#include "questions/passes/follow.h"

typedef struct PassRequest {
    double within_m;    // at most LARGEST_DISC_M
    int64_t max_gap_us; // 0 for none
    Direction direction;
    // Is called for each query, with its passes in the order of their tracks and then of their positions.
    Status (*sink)(void *context, uint32_t query, const Pass *passes, size_t count, Error *error);
    void *context;
} PassRequest;

Status passes_run(Inquiry *inquiry, const PassRequest *request, Error *error);
