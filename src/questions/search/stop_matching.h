// The exact score of one track for an itinerary, and the points that the stops take.
#pragma once

#include "questions/search/itinerary.h"

// One thread's tools. Set the first group of fields, and zero the rest.
typedef struct StopMatcher {
    const Itinerary *itinerary;
    const TrackSet *set;
    const LineKernels *kernels;
    double max_dist_m;
    bool is_ordered;

    Located points;
} StopMatcher;

// Unless `taken` is NULL, it gets the index of each stop's point, or -1. Of equally good choices, it takes
// the choice whose last point comes first.
Status match_stops(StopMatcher *matcher, uint32_t track, double *score, int64_t *taken, Error *error);
