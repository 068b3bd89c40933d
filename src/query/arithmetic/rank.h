// The order of matches, which is that of their printed scores and then of their ids.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "query/arithmetic/bound.h"
#include "query/measures/measure.h"

// Rounds a score as printf's "%.6f" does.
double as_printed(double score);

typedef struct Match {
    double merit; // of the score as printed
    uint32_t track;
    Direction direction; // that gave the score; it plays no part in the order
} Match;

static inline bool match_beats(Match a, Match b) {
    return a.merit > b.merit || (a.merit == b.merit && a.track < b.track);
}

// A floor is what a match must beat. This floor is beaten by exactly the matches with at least this merit.
static inline Match floor_at(double merit) {
    const Match floor = {merit, UINT32_MAX, DIRECTION_SAME};
    return floor;
}

// Turns a floor into a key. A pair whose own key is not above the result cannot beat the floor.
RankKey floor_key(const Measure *measure, Match floor);

// Keeps the best `capacity` matches of those that it is offered, in a heap with the worst on top. The
// capacity is at least 1.
typedef struct Best {
    Match *matches;
    size_t count, capacity;
} Best;

// Returns what a match must beat to be kept.
static inline Match best_floor(const Best *best) {
    return best->count < best->capacity ? floor_at(-INFINITY) : best->matches[0];
}

void best_offer(Best *best, Match match);

// Orders the matches best first. No offer may follow.
void best_sort(Best *best);
