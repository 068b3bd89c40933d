// The vote of a track's nearest labelled neighbours.
#pragma once

#include "base/attributes.h"
#include "query/arithmetic/rank.h"

// The caller sets `labels`, and zeroes the rest.
typedef struct Ballot {
    const AttributeColumn *labels;
    U32s votes; // for each class of the labels; all 0 between votes
} Ballot;

typedef struct Verdict {
    uint32_t voter;    // the nearest track with the winning label, or NO_NUMBER if there is no neighbour
    double confidence; // the share of the matches that are neighbours and have that label
} Verdict;

// Every front end gives a share with the four decimals that are printed.
static inline double printed_share(uint64_t part, uint64_t whole) {
    return rint(1e4 * (double)part / (double)whole) / 1e4;
}

Status ballot_open(Ballot *ballot, Error *error);

// Each match must have a label. If two labels have as many votes, the label of the nearer track wins.
Verdict ballot_vote(Ballot *ballot, const Measure *measure, const Match *matches, size_t count);

void ballot_free(Ballot *ballot);
