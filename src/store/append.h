// Adding points to a stored track.
#pragma once

#include "store/gather.h"

typedef struct Growth {
    uint32_t added;
    uint32_t unmoved; // so many of the first points are where they were
} Growth;

// Gives track `stored` of a gatherer that merges those points of another set's track that it lacks, and sorts
// it again, with a new summary. A point that it has n times stands for the first n like it.
Status append_points(Gatherer *gatherer, size_t stored, const TrackSet *from, size_t track, Growth *growth,
                     Error *error);
