// When clocks go back, an hour comes twice. The order of a trajectory's rows tells which of the two is meant.
#pragma once

#include "base/array.h"
#include "ingest/time/zone.h"

// A point whose time is in a repeated hour.
typedef struct RepeatedTime {
    size_t point;
    Readings readings;
} RepeatedTime;

// `repeated` ascends by point, and each of those points has its earlier reading in `times_us`. This gives the
// later reading to the points that need it, and counts the points that the order leaves in doubt. `tracks`
// has a number below `track_count` for each point.
Status repeated_hour_settle(const RepeatedTime *repeated, size_t count, const uint32_t *tracks,
                            size_t track_count, int64_t *times_us, size_t *in_doubt, Error *error);
