// Times that are written as a number: so many units since an epoch.
#pragma once

#include "base/text.h"
#include "trajdb.h"

typedef struct TimeScale {
    int64_t unit_ns; // 0 if the scale is not known
    int64_t epoch_us;
} TimeScale;

// The units of Unix time. Each is a thousandth of the unit before it.
typedef enum UnixUnit {
    UNIX_SECONDS,
    UNIX_MILLISECONDS,
    UNIX_MICROSECONDS,
    UNIX_NANOSECONDS,
    UNIX_UNITS
} UnixUnit;

// A number, held exactly enough for any scale, which a double would not be.
typedef struct TimeCount {
    bool is_negative;
    bool is_rounded; // it had an exponent, and came through a double
    uint64_t whole;  // at most TIME_COUNT_LIMIT
    int64_t fraction_e15;
} TimeCount;

#define TIME_COUNT_LIMIT UINT64_C(10000000000000000000)

// False unless all of the text is a number that starts with a digit, perhaps after a minus sign.
bool time_count_read(Text text, TimeCount *count);

// The unit that the count's size suggests: seconds below 1e11, milliseconds below 1e14, and so on.
UnixUnit time_count_unit(const TimeCount *count);

TimeScale unix_scale(UnixUnit unit);

// The result may be outside the range of times. Digits past the microsecond are dropped. A count of minutes,
// hours or days is rounded to the millisecond, since spreadsheets write 08:00 as 0.3333333333.
int64_t time_count_to_us(const TimeCount *count, TimeScale scale);
