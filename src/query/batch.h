// Feeds a list of queries to a back end, a batch at a time.
#pragma once

#include "pack/packed.h"
#include "query/backend.h"

typedef struct QueryList {
    Packer *packer; // of the set that the tracks are in
    const uint32_t *tracks;
    size_t count;
} QueryList;

// Set the first three, and zero the rest. The caller frees `block.memory`.
typedef struct Batch {
    QueryList list;
    Backend *backend;
    bool wants_groups;   // for bounds through tables
    size_t first, count; // of the list. If the caller lowers the count, the rest come again.
    Block block;
} Batch;

static inline bool batch_has_next(const Batch *batch) {
    return batch->first + batch->count < batch->list.count;
}

// Packs the next queries and gives them to the back end.
Status batch_next(Batch *batch, size_t results_per_query, Error *error);
