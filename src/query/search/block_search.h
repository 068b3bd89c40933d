// Searches one block for the matches of one batch of queries. This is where a back end's steps are put in
// order, and where the search proves that no match is left. docs/internals/query.md follows an example.
#pragma once

#include "query/search/allowance.h"
#include "query/search/listing.h"

// The caller sets the fields above the blank line and zeroes the rest, whose memory is kept between blocks.
typedef struct BlockSearch {
    Contest *contest;
    Allowance allowance;

    Job job;
    ARRAY(KeyWindow) windows; // of the queries that the block may still have matches for
    U32s least_bounds;        // of each query
    U64s candidates;          // the keys that a round has selected
    U32s candidate_counts;
    Listing listing;
    // Bounds by patches rank the pairs poorly, and each pair is costly. So each round tightens only its own
    // keys.
    bool tightens_by_rounds;
} BlockSearch;

typedef struct BlockOutcome {
    StepsTaken steps;
    uint64_t point_pairs_left; // by pruning; it has no meaning if the block was scanned
} BlockOutcome;

// Offers the contest every member of the block with this number that could be a match.
Status block_search_run(BlockSearch *search, size_t number, BlockOutcome *outcome, Error *error);

void block_search_free(BlockSearch *search);
