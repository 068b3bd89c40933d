// Chooses the unit of a column of numbers that are taken for Unix times.
#pragma once

#include "base/calendar.h"
#include "base/error.h"
#include "ingest/time/time_count.h"

typedef struct UnixReading {
    UnixUnit unit;      // of the whole column, unless it is mixed
    bool is_mixed;      // each number keeps the unit that its size suggests
    bool has_far_times; // some are over 300 years from 1970, though not all
} UnixReading;

// `spans` has, for each unit that `has_unit`, the span of the numbers whose size suggests that unit. It fails
// if the unit is in doubt, or, unless the user has said `is_unix`, if the numbers may be on another scale.
Status unix_reading_choose(const bool has_unit[UNIX_UNITS], const TimeSpan spans[UNIX_UNITS], bool is_unix,
                           UnixReading *reading, Error *error);

// The time of a number that gave `us` in the unit that its size suggests.
static inline int64_t unix_reading_apply(const UnixReading *reading, UnixUnit suggested, int64_t us) {
    for (UnixUnit unit = suggested; !reading->is_mixed && unit < reading->unit; unit++)
        us /= 1000;
    return us;
}
