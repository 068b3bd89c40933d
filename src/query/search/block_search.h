// A batch of queries against one block: the order of a back end's steps, and the proof that no match is left.
#pragma once

#include "query/search/matches.h"
#include "query/strategy/plan.h"

// The caller sets the first six and zeroes the rest, which is kept from block to block.
typedef struct BlockSearch {
    const Packed *packed;
    Backend *backend;
    const TopkRequest *request;
    Batch *batch;
    Matches *matches; // it may shed queries
    Plan plan;

    Job job;
    ARRAY(KeyWindow) windows; // of the queries that the block may still have matches for
    U64s candidates;
    U32s candidate_counts;
    ARRAY(Pair) pairs;
    ARRAY(PairSums) sums;
} BlockSearch;

// Offers `matches` all that it could keep of block `number`. Gives the pairs of points that pruning left, or
// UINT64_MAX if all were scanned.
Status block_search_run(BlockSearch *search, size_t number, uint64_t *point_pairs_left, Error *error);

void block_search_free(BlockSearch *search);
