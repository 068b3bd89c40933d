// Finds where a track stays near one of its points for a while.
#pragma once

#include "ingest/prepare/course.h"

// The points from `first` to `last` are all within the radius of `first`, and the next point is not.
typedef struct Stop {
    size_t first, last;
} Stop;

// The earliest stop that starts at `from` or later. If there is none, both ends are the course's count. The
// course has its times and its units.
Stop stops_find_next(const Course *course, size_t from, double radius_m, int64_t least_us);
