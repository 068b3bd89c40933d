// Searches by the index. The summaries give each query its keys, and the back end works only on the pairs
// whose keys reach the floor, best first. docs/internals/index.md follows an example.
#pragma once

#include <stdatomic.h>

#include "query/search/listing.h"

// What one query has still to do.
typedef struct Lookup {
    KeyWindow window; // its ceiling is 0 once the index has no more keys in it
    U32s seeds;       // ascending tracks, which later walks pass over
    KeySpan waiting;  // keys from the index, in the memory of a sweep, of `walked` or of `deferred`
    bool has_news;    // the waiting keys have just come from a walk or a sweep
    U64s walked;
    U64s deferred;         // the keys of giants
    uint64_t taken_points; // of the tracks whose keys this round has taken
    bool lacks_seats;      // for some of those tracks
    bool has_moved;        // this round has taken or deferred a key
} Lookup;

// The caller sets `listing.contest` and zeroes the rest, whose memory is kept between batches.
typedef struct IndexSearch {
    Listing listing;
    ARRAY(Lookup) lookups;

    ARRAY(Summary) query_summaries;
    ARRAY(KeyWindow) windows;
    SweptKeys swept;
    size_t fitting_queries; // whose keys a sweep has room for; 0 until a batch has had too many

    bool is_seeding, defers_giants;
    size_t round_keys, walk_keys; // the most for each query
    Estimate scanning;
    double left_ns; // before scanning looks quicker
    atomic_uint_fast64_t grades, walks;
    atomic_bool gives_up;
    uint64_t point_pairs_left;
} IndexSearch;

// Offers the contest every partner that could be a match, and sets `listing.steps` and `point_pairs_left`. If
// the summaries rule out too little, it sets `gives_up` and ends early, with only some of the matches
// offered.
Status index_search_run(IndexSearch *search, Error *error);

void index_search_free(IndexSearch *search);
