// The rule for long tracks. A track with at least a certain number of points is a giant, and is packed in a
// block by itself, so that a search can treat it in its own way. This file says what that number is.
#pragma once

#include "base/tracks.h"
#include "query/measures/measure.h"

// The tracks of a set that stand out by their length. It does not depend on the measure.
typedef struct LongTracks {
    size_t count;
    size_t least_points; // 0 if there are none
    size_t most_points;  // of any track, long or not
} LongTracks;

// `points` is the number that all tracks have together.
LongTracks find_long_tracks(const TrackSet *set, uint64_t points);

// From so many points a track is a giant, or never if the number is 0.
typedef struct GiantRule {
    size_t stored_points, query_points;
} GiantRule;

// This is a pure function.
GiantRule giant_rule(LongTracks long_tracks, const Measure *measure);
