// Searches by the index. The host walks the index for each query, and the back end sees only the pairs that
// the summaries leave, best first. docs/internals/index.md follows an example.
#pragma once

#include <stdatomic.h>

#include "query/search/contest.h"
#include "query/search/work_report.h"

// What one query has still to do.
typedef struct Lookup {
    KeyWindow window; // its ceiling is 0 once the index has no more keys in it
    U32s seeds;       // ascending tracks, which later walks pass over
    U64s waiting;     // keys from the index
    U64s taken;       // the keys of this round
    size_t listed;    // the first so many of `taken` go to the back end next
} Lookup;

// The caller sets `contest` and zeroes the rest, whose memory is kept between batches.
typedef struct IndexSearch {
    Contest *contest;

    ARRAY(Lookup) lookups;
    U32s least_bounds;
    ARRAY(Job) jobs; // one for each block
    U64s block_ends; // in the list below, which is in the order of the blocks
    ARRAY(Pair) pairs;
    ARRAY(RankKey *) pair_keys;
    U32s bounds;
    ARRAY(PairSums) sums;

    bool is_seeding;
    size_t round_keys, walk_keys, refined_keys; // the most for each query
    Estimate scanning;
    double left_ns; // before scanning looks quicker
    atomic_uint_fast64_t grades, walks;
    atomic_bool gives_up;
    StepsTaken steps;
    uint64_t point_pairs_left;
} IndexSearch;

// Offers the contest every partner that could be a match, and sets `steps` and `point_pairs_left`. If the
// summaries rule out too little, it sets `gives_up` and ends early, with only some of the matches offered.
Status index_search_run(IndexSearch *search, Error *error);

void index_search_free(IndexSearch *search);
