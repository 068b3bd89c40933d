// A batch of queries in one direction, with the matches that they have so far. The search by the index and
// the search of a block both offer their pairs to it, and take their floors from it.
#pragma once

#include "query/search/corpus.h"
#include "query/search/matches.h"
#include "query/search/request.h"

typedef struct Contest {
    Corpus *corpus;
    Backend *backend;
    const TopkRequest *request;
    Batch *batch;
    Matches *matches;      // a search may shed queries from it
    const Matches *rivals; // of the same queries in the other direction, which raise the floors; or NULL
} Contest;

static inline size_t contest_queries(const Contest *contest) {
    return contest->matches->queries.count;
}

static inline size_t contest_k(const Contest *contest) {
    return contest->matches->queries.items[0].best.capacity;
}

// Tells whether every query has k matches, in one direction or the other.
bool contest_has_k_matches(const Contest *contest);

// What a match must beat to become one of the query's, as a key.
RankKey contest_floor(const Contest *contest, size_t query);

// The window of all keys that could still become matches of the query.
KeyWindow contest_window(const Contest *contest, uint32_t query);

// Offers the pair of a query and a key, given its exact score.
Status contest_offer(Contest *contest, size_t query, RankKey key, double score, Error *error);

// Offers a pair whose key has the grade 0, and whose score is therefore the worst that there is.
static inline Status contest_offer_worst(Contest *contest, size_t query, RankKey key, Error *error) {
    const Measure *measure = contest->request->params.measure;
    return contest_offer(contest, query, key, merit_of(measure, worst_merit(measure)), error);
}

// Makes the job of the batch against the block with this number.
Job contest_job(const Contest *contest, size_t block);
