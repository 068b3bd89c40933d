// Tracks of a set as the trajdb_trajectory values that callbacks are given.
#pragma once

#include "base/tracks.h"

// Zeroed, it is empty and valid.
typedef struct Views {
    ARRAY(trajdb_trajectory) trajectories;
    F64s lat, lon;
    ARRAY(const char *) keywords, text;
} Views;

// Keeps the memory.
void views_clear(Views *views);

// The set needs its times and labels, and must outlive the view.
Status views_add(Views *views, const TrackSet *set, uint32_t track, Error *error);

// Those added, in order, until the next change.
const trajdb_trajectory *views_finish(Views *views);

void views_free(Views *views);
