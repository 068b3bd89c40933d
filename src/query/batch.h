// Feeds a list of queries to a back end, a batch at a time.
#pragma once

#include "pack/packed.h"
#include "query/backend.h"

// The most results that a batch holds, unless one query has more.
enum { BATCH_RESULTS = 1 << 22 };

typedef struct QueryList {
    Packer *packer; // of the set that the tracks are in
    const uint32_t *tracks;
    size_t count;
} QueryList;

// Set `list` and `backend`, and zero the rest. The caller frees `block.memory`.
typedef struct Batch {
    QueryList list;
    Backend *backend;
    size_t first; // of the list
    Block block;
} Batch;

static inline bool batch_has_next(const Batch *batch) {
    return batch->first + batch->block.stat.count < batch->list.count;
}

// Packs the next queries and gives them to the back end.
Status batch_next(Batch *batch, size_t results_per_query, Error *error);
