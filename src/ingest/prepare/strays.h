// Drops the fixes that a mover could have reached only faster than its limit.
#pragma once

#include "ingest/prepare/course.h"

// More fixes than this in a row are taken for a real move.
enum { MOST_STRAYS_IN_A_ROW = 10 };

typedef struct Strays {
    uint64_t dropped;
    uint64_t jumps; // the steps that are still too fast
} Strays;

// The course has its times and its units, and keeps at least one point. This adds to the counts.
Status strays_drop(Course *course, double most_m_per_s, Strays *strays, Error *error);
