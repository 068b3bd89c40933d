// The least and the most that each number of an outline is among some summaries.
#pragma once

#include "base/summary.h"

typedef struct Ranges {
    float least[OUTLINE_SIZE], most[OUTLINE_SIZE];
    uint32_t fewest_points, most_points;
} Ranges;

SHARED_INLINE Ranges ranges_of(const Summary *summary) {
    Ranges ranges;
    for (int i = 0; i < OUTLINE_SIZE; i++)
        ranges.least[i] = ranges.most[i] = (float)summary->outline[i];
    ranges.fewest_points = ranges.most_points = summary->point_count;
    return ranges;
}
