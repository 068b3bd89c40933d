// Goes through the points of tracks to work out their radii, their lengths and their summaries.
#pragma once

#include "base/pool.h"
#include "base/tracks.h"

typedef struct Survey {
    double radius_m; // the root mean square straight-line distance of the points from their mean
    double length_m; // along great circles from each point to the next
    Figure figure;
    TimeSpan span; // with no times, if the set has not loaded them
} Survey;

Survey survey_track(const TrackSet *set, const Track *track);

// Gives every track its radius, its length and a summary, on all threads.
Status survey_tracks(TrackSet *set, Pool *pool, Error *error);
