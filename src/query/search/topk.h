// Exact top-k and threshold search over packed blocks, on any back end.
#pragma once

#include "query/arithmetic/rank.h"
#include "query/search/batch.h"

// Takes the matches of query number `query` of the request, best first. It may reorder them.
typedef Status (*TopkSink)(void *context, size_t query, Match *matches, size_t count, Error *error);

typedef enum Pruning {
    PRUNE_IF_FASTER,
    PRUNE_NEVER,
    PRUNE_ALWAYS, // to test it on sets too small to gain
} Pruning;

// How a search finds its answers, which are the same in any case.
typedef struct Method {
    Pruning pruning;
    Kernel kernel;
} Method;

typedef struct TopkRequest {
    QueryList queries;
    Partners partners;
    Params params;
    uint64_t k;
    double least_merit; // worst_merit for no threshold; the sink may raise it, for later batches
    TopkSink sink;
    void *context;
    Method method;
} TopkRequest;

static inline bool topk_has_threshold(const TopkRequest *request) {
    return request->least_merit > worst_merit(request->params.measure);
}

// Answers the queries in order. `backend` must have loaded the blocks of `packed`. `pairs_scored` may be
// NULL; it gets the pairs of points of the queries and those partners that were not pruned.
Status topk_run(Packed *packed, Backend *backend, const TopkRequest *request, uint64_t *pairs_scored,
                Error *error);
