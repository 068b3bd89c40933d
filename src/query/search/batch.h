// Feeds a list of queries to a back end, a batch at a time.
#pragma once

#include "pack/packed.h"
#include "query/device/backend.h"

typedef struct QueryList {
    Packer *packer; // of the set that the tracks are in
    const uint32_t *tracks;
    size_t count;
} QueryList;

uint64_t query_list_points(const QueryList *list);

typedef struct Batch {
    QueryList list;
    Backend *backend;
    size_t giant_points; // from which a query is a batch of its own
    size_t most_queries; // in a batch that is yet to be packed; the caller may change it

    size_t first, count; // of the list. If the caller lowers the count, the rest come again.
    Block block;
    bool is_grouped, is_sent;
    Block ahead; // packed early, if it has memory; it starts where `block` ends
    bool ahead_is_grouped;
} Batch;

// It starts before the first query. The caller then sets `most_queries`.
Batch batch_for(QueryList list, const Packed *packed, Backend *backend, const Measure *measure);

static inline bool batch_has_next(const Batch *batch) {
    return batch->first + batch->count < batch->list.count;
}

// Moves on to the next queries.
Status batch_next(Batch *batch, Error *error);

// Sees that the back end has them; with `grouped`, as sketch_groups leaves them.
Status batch_send(Batch *batch, bool grouped, Error *error);

// Packs the queries after these now, in the same way, for when the device is busy and the CPU is not.
Status batch_pack_ahead(Batch *batch, Error *error);

void batch_free(Batch *batch);
