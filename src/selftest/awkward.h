// Seeded trajectories that are hard to get right, for the self-test and the test suite.
#pragma once

#include "base/tracks.h"

typedef enum AwkwardWords {
    WORDS_NONE,
    WORDS_SOME,     // none to six a place, with repeats
    WORDS_WEIGHTED, // written weights of every magnitude among unweighted words
    WORDS_MANY,     // as WORDS_SOME, but every twentieth place has 1,500
} AwkwardWords;

typedef struct AwkwardSpec {
    uint64_t seed;
    size_t track_count;
    uint32_t long_length; // if not 0, the first two tracks have so many points
    uint32_t most_points; // if not 0, the other tracks are cut to so many
    double lat, lon;      // of the centre
    double spread_m;      // how far the clusters lie from the centre
    double cluster_m;     // how far a place lies from its cluster
    size_t place_count;   // that points choose from; 0 for a new place each time
    AwkwardWords words;
} AwkwardSpec;

// Lengths lie on both sides of every bundle, warp and tile size. Every fifth track is a copy of the one
// before. The caller frees the empty `set`, after a failure too.
Status awkward_tracks(const AwkwardSpec *spec, TrackSet *set, Error *error);
