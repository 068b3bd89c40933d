// Adding points to a stored track.
#pragma once

#include "store/gather.h"

// Gives track `stored` of a gatherer that merges those points of another set's track that it lacks, and sorts
// it again. A point that it has n times stands for the first n like it. `*added` counts the others.
Status append_points(Gatherer *gatherer, size_t stored, const TrackSet *from, size_t track, size_t *added,
                     Error *error);
