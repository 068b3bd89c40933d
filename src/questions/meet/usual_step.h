// The usual time from one point to the next, from which the default of `max_gap` is made.
#pragma once

#include "base/tracks.h"

// Picks up to 64 of the tracks, evenly from those that take any time. Only
// their points are then needed.
Status usual_step_pick(const TrackSet *set, U32s *picked, Error *error);

// The median of a sample of the picked tracks' steps that take any time, or 0 if there is none.
Status usual_step_us(const TrackSet *set, const U32s *picked, int64_t *step_us, Error *error);
