// Goes through the points of tracks to work out their radii and their summaries.
#pragma once

#include "base/pool.h"
#include "base/tracks.h"

typedef struct Survey {
    double radius_m; // the root mean square straight-line distance of the points from their mean
    Figure figure;
    TimeSpan span; // with no times, if the set has not loaded them
} Survey;

Survey survey_track(const TrackSet *set, const Track *track);

// Gives every track its radius and a summary, on all threads.
Status survey_tracks(TrackSet *set, Pool *pool, Error *error);
