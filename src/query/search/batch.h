// Feeds a list of queries to a back end, a batch at a time. A batch is packed as a block.
#pragma once

#include "pack/packed.h"
#include "query/device/backend.h"

typedef struct QueryList {
    Packer *packer; // of the set that the tracks are in
    const uint32_t *tracks;
    size_t count;
    size_t giant_points;  // a query with so many points is a batch of its own; 0 for never
    bool is_part_of_more; // so its progress is not reported
} QueryList;

uint64_t query_list_points(const QueryList *list);

// The caller sets the first six fields and zeroes the rest. The batch then stands before the first query.
typedef struct Batch {
    QueryList list;
    Backend *backend;
    const Packed *source; // from which stored queries may be copied; or NULL
    bool needs_words;
    size_t most_queries; // in a batch that is yet to be packed; the caller may change it at any time
    // The caller may set it for a batch that is only tightened and refined, while no track changes its seat.
    bool may_be_hollow;

    size_t first, count; // of the list; if the caller lowers the count, the other queries come again
    Block block;
    Direction facing; // DIRECTION_OPPOSITE if its queries have been reversed
    bool is_grouped, is_sent;
    ARRAY(Seat) seats; // of the queries if the block is hollow (pack/copy.h), and otherwise empty
    Block ahead;       // the next batch if it was packed early, and otherwise zeroed
    bool ahead_is_grouped;
} Batch;

static inline bool batch_has_next(const Batch *batch) {
    return batch->first + batch->count < batch->list.count;
}

// Moves on to the next queries, and reports the progress.
Status batch_next(Batch *batch, Error *error);

// Reverses each query of a batch that batch_next has just brought, or that has been searched as it came.
Status batch_reverse(Batch *batch, Error *error);

// Makes sure that the back end has the batch. With `grouped`, its slots are first ordered by sketch_groups.
Status batch_send(Batch *batch, bool grouped, Error *error);

// Packs the next batch now and tells the back end of it, while the device is busy and the host is not.
Status batch_pack_ahead(Batch *batch, Error *error);

void batch_free(Batch *batch);
