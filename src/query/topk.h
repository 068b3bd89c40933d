// Exact top-k over packed blocks, on any back end.
#pragma once

#include "pack/packed.h"
#include "query/backend.h"

// Takes the matches of query number `query` of the request, best first.
typedef Status (*TopkSink)(void *context, size_t query, const RankKey *matches, size_t count, Error *error);

typedef struct TopkRequest {
    const uint32_t *queries; // track numbers
    size_t query_count;
    uint64_t k;
    StsParams params;
    TopkSink sink;
    void *context;
} TopkRequest;

// Answers the queries in order. `backend` must have loaded the blocks of `packed`.
Status topk_run(Packed *packed, Backend *backend, const TopkRequest *request, Error *error);

// The pairs of a query's point and another track's point.
uint64_t topk_point_pairs(const TrackSet *set, const uint32_t *queries, size_t query_count);
