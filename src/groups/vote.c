#include "groups/vote.h"

#include "groups/graph.h"

Status ballot_open(Ballot *ballot, Error *error) {
    return u32s_fill(&ballot->votes, strings_count(&ballot->labels->class_values), 0, error);
}

Verdict ballot_vote(Ballot *ballot, const Measure *measure, const Match *matches, size_t count) {
    const uint32_t *classes = ballot->labels->classes.items;
    for (size_t i = 0; i < count; i++)
        ballot->votes.items[classes[matches[i].track]] += is_a_neighbour(measure, matches[i]);
    Verdict verdict = {NO_NUMBER, 0};
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t *votes = &ballot->votes.items[classes[matches[i].track]];
        if (*votes > most) {
            most = *votes;
            verdict = (Verdict){matches[i].track, printed_share(most, count)};
        }
        *votes = 0;
    }
    return verdict;
}

void ballot_free(Ballot *ballot) {
    ARRAY_FREE(ballot->votes);
}
