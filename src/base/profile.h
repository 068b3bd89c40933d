// A track in a few numbers.
#pragma once

#include "base/tracks.h"

// Zeroed, it may be freed.
typedef struct Profiler {
    const TrackSet *set;
    struct PlaceFacts *places; // each as one read from memory, where places repeat
} Profiler;

// The set must have its times and terms. A profile has a length only if its track has been surveyed.
Status profiler_open(Profiler *profiler, const TrackSet *set, Error *error);

trajdb_profile profile_of(const Profiler *profiler, size_t track);

void profiler_free(Profiler *profiler);
