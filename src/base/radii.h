// Counts tracks by their radius of gyration, rounded down to 100 m, 200 m, 500 m, 1 km and so on up to 5,000
// km.
#pragma once

#include "base/tracks.h"

enum { ROUND_RADII = 15 };

typedef struct RadiusCounts {
    uint64_t below; // the tracks of under 100 m
    uint64_t of[ROUND_RADII];
} RadiusCounts;

static inline double round_radius_m(size_t step) {
    static const double RADII_M[ROUND_RADII] = {1e2, 2e2, 5e2, 1e3, 2e3, 5e3, 1e4, 2e4,
                                                5e4, 1e5, 2e5, 5e5, 1e6, 2e6, 5e6};
    return RADII_M[step];
}

static inline void radii_count(RadiusCounts *counts, const TrackSet *set) {
    for (size_t i = 0; i < set->tracks.count; i++) {
        size_t reached = 0;
        UNROLLED
        for (size_t step = 0; step < ROUND_RADII; step++)
            reached += set->tracks.items[i].radius_m >= round_radius_m(step);
        ++*(reached == 0 ? &counts->below : &counts->of[reached - 1]);
    }
}

static inline void radii_add(RadiusCounts *sum, const RadiusCounts *more) {
    sum->below += more->below;
    for (size_t step = 0; step < ROUND_RADII; step++)
        sum->of[step] += more->of[step];
}
