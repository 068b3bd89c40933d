// Finds the passes of one track along one route.
#pragma once

#include "query/index/vicinity.h"
#include "questions/passes/frontier.h"

// A position on a track's line: a share, below 1, of the way from a point to the next.
typedef struct Spot {
    uint32_t point;
    double share;
    Vector3 unit;
} Spot;

static inline int compare_spots(Spot a, Spot b) {
    return a.point != b.point ? (a.point > b.point) - (a.point < b.point)
                              : (a.share > b.share) - (a.share < b.share);
}

typedef struct Pass {
    uint32_t track;
    Direction direction;
    Spot enter, exit;
} Pass;

typedef ARRAY(Pass) Passes;

// One visit to the first or the last point of the route.
typedef struct EndVisit {
    Spot closest;
    double chord;   // there
    uint32_t label; // at the last point, the latest visit to the first point that leads to it; or NO_NUMBER
} EndVisit;

typedef struct EndVisits {
    ARRAY(EndVisit) all;
    bool last_goes_on;
} EndVisits;

// One thread's tools. Set the first group of fields, and zero the rest.
typedef struct Follower {
    const LineKernels *kernels;
    Pool *pool;
    unsigned worker;
    Radius radius;
    int64_t max_gap_us; // a longer step breaks the line, unless this is 0

    uint32_t track, first_point; // in hand, with the points and the times from there on
    Located points;
    const int64_t *times_us;
    Bytes marks; // of the steps that may come near to an end of the route
    Frontier frontier;
    EndVisits to_first, to_last;
    size_t unpolled_cells;
} Follower;

// Takes some points of a track in hand, which must include every visit to an end of the route. The set must
// have its times.
Status follower_take(Follower *follower, const TrackSet *set, uint32_t track, PointRange range, Error *error);

// Adds that track's passes, in the order of their exits.
Status follower_follow(Follower *follower, const Route *route, Passes *passes, Error *error);

void follower_free(Follower *follower);
