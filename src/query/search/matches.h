// The best matches so far of each query of a batch, in memory that grows only as they are found.
#pragma once

#include "pack/packed.h"
#include "query/arithmetic/rank.h"

typedef struct QueryMatches {
    Best best;
    size_t room; // for matches
} QueryMatches;

// Zeroed, it has no queries.
typedef struct Matches {
    ARRAY(QueryMatches) queries;
} Matches;

// Starts again, to keep up to k matches for each of `count` queries.
Status matches_start(Matches *matches, size_t count, size_t k, Error *error);

// Several threads may offer at once, each for its own queries.
Status matches_offer(Matches *matches, size_t query, Match match, Error *error);

size_t matches_total(const Matches *matches);

// Drops all but the first `count` queries.
void matches_keep_queries(Matches *matches, size_t count);

// Drops the last queries, but never the first, until there are at most `most` matches.
void matches_shed(Matches *matches, size_t most);

// Drops the matches in the block with this number.
void matches_forget(Matches *matches, const Packed *packed, size_t block);

// Adds the matches of `more` to those of the same queries, and drops the queries that `more` has shed. A
// track that is in both keeps its better match, and in a tie the match in DIRECTION_SAME.
Status matches_merge(Matches *matches, const Matches *more, Error *error);

void matches_free(Matches *matches);
