// Hands the keys that a search has taken to the back end, as a list of
// pairs for each block. The host's threads share the listing and the ranking, a few queries at a time.
#pragma once

#include <stdatomic.h>

#include "query/search/contest.h"
#include "query/search/work_report.h"

// The keys of one query.
typedef struct Taken {
    KeySpan keys;
    KeySpan listed; // split off from the keys, while they are in the list of pairs
    KeySpan later;  // those of the later blocks, while one block takes all its steps
} Taken;

// The caller sets `contest` and zeroes the rest, whose memory is kept between rounds.
typedef struct Listing {
    Contest *contest;
    ARRAY(Taken) taken; // for each query; the caller fills in the keys
    StepsTaken steps;
    atomic_uint_fast64_t point_pairs_refined;

    U32s least_bounds;
    ARRAY(Job) jobs;    // one for each block
    size_t most_listed; // of each query
    bool is_sifting;

    // The pairs are in the order of the blocks, and within a block in the order of the queries.
    size_t pieces; // that the queries are cut into
    U64s ends;     // [block][piece]
    ARRAY(Pair) pairs;
    ARRAY(RankKey *) pair_keys;
    U32s bounds;
    ARRAY(PairSums) sums;
} Listing;

// Makes room for the contest's queries, and leaves them with no keys.
Status listing_start(Listing *listing, Error *error);

// Offers the contest every taken key that could be a match. The tracks of keys with a grade above 0 must have
// seats. Sifting pays only if the queries have floors, and tightening only if some of the keys can then be
// dropped. Where the blocks are streamed, each block takes all the steps before the next block comes.
Status listing_run(Listing *listing, bool sifts, bool tightens, Error *error);

// Does the same with no sifting or tightening. Its first step refines each query's best `first_keys` keys.
Status listing_refine(Listing *listing, size_t first_keys, Error *error);

void listing_free(Listing *listing);
