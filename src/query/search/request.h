// What a search is asked for.
#pragma once

#include "query/arithmetic/rank.h"
#include "query/search/batch.h"

// Takes the matches of the query with this index in the request's list, best first. It may reorder them.
typedef Status (*TopkSink)(void *context, size_t query, Match *matches, size_t count, Error *error);

// What the caller asks of the way in which the answers are found. The answers are the same in any case.
typedef struct Method {
    Pruning pruning;
    Kernel kernel;
} Method;

typedef struct TopkRequest {
    QueryList queries;
    Partners partners;
    Params params;
    uint64_t k;
    double least_merit; // worst_merit if there is no threshold; the sink may raise it for later batches
    TopkSink sink;
    void *context;
    Method method;
    bool more_follow;       // the call has further requests, so the corpus must be left complete
    const Kinship *kinship; // which a match must also meet; or NULL
} TopkRequest;

static inline bool topk_has_threshold(const TopkRequest *request) {
    return request->least_merit > worst_merit(request->params.measure);
}
