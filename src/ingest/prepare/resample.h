// Replaces the points of each track by points at an even step along its line.
#pragma once

#include "base/monitor.h"
#include "base/tracks.h"

// The step is `step_m` along the line unless that is 0, and otherwise `step_us`. Each track keeps both its
// ends.
Status resample_tracks(TrackSet *set, double step_m, int64_t step_us, Monitor *monitor, Error *error);
