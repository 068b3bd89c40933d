// Times that are written as a number: so many units since an epoch.
#pragma once

#include "base/array.h"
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

// These two finish the work of the inline functions below, for numbers that are not short whole numbers.
bool time_count_read_rest(Text number, const char *at, TimeCount *count);
int64_t time_count_fraction_us(const TimeCount *count, int64_t unit_us);

// False unless all of the text is a number that starts with a digit, perhaps after a minus sign.
static inline bool time_count_read(Text text, TimeCount *count) {
    enum { DIGITS_BELOW_THE_LIMIT = 19 };
    const bool is_negative = text.length > 0 && text.bytes[0] == '-';
    const Text number = {text.bytes + is_negative, text.length - is_negative};
    uint64_t whole = 0;
    size_t digits = 0;
    for (; digits < MIN(number.length, DIGITS_BELOW_THE_LIMIT) && is_digit(number.bytes[digits]); digits++)
        whole = whole * 10 + (uint64_t)(number.bytes[digits] - '0');
    *count = (TimeCount){.is_negative = is_negative, .whole = whole};
    return digits > 0 &&
           (digits == number.length || time_count_read_rest(number, number.bytes + digits, count));
}

// The unit that the count's size suggests: seconds below 1e11, milliseconds below 1e14, and so on.
static inline UnixUnit time_count_unit(const TimeCount *count) {
    UnixUnit unit = UNIX_SECONDS;
    for (uint64_t next_from = UINT64_C(100000000000); unit < UNIX_NANOSECONDS && count->whole >= next_from;
         next_from *= 1000)
        unit++;
    return unit;
}

static inline TimeScale unix_scale(UnixUnit unit) {
    static const int64_t UNITS_NS[UNIX_UNITS] = {1000000000, 1000000, 1000, 1};
    return (TimeScale){UNITS_NS[unit], 0};
}

// The result may be outside the range of times. Digits past the microsecond are dropped. A count of minutes,
// hours or days is rounded to the millisecond, since spreadsheets write 08:00 as 0.3333333333.
static inline int64_t time_count_to_us(const TimeCount *count, TimeScale scale) {
    const int64_t far_out_us = INT64_C(1) << 60;
    const int64_t unit_us = scale.unit_ns / 1000;
    int64_t us = (int64_t)(count->whole / 1000);
    if (count->whole == TIME_COUNT_LIMIT ||
        (unit_us > 0 && (__builtin_mul_overflow(count->whole, unit_us, &us) || us > far_out_us)))
        us = far_out_us;
    else if (unit_us > 0 && count->fraction_e15 > 0)
        us += time_count_fraction_us(count, unit_us);
    return scale.epoch_us + (count->is_negative ? -us : us);
}
