// Times as files spell them.
#pragma once

#include "base/error.h"
#include "base/text.h"

// How a time was written. A column of nothing but one of the last two may not be Unix time at all.
typedef enum TimeSpelling {
    TIME_CLEAR = 1 << 0,
    TIME_SMALL_NUMBER = 1 << 1,     // below 1e8
    TIME_NUMBER_LIKE_DATE = 1 << 2, // such as 20210304 or 202103041230
} TimeSpelling;

// Fails for a pattern that strptime would accept and then misread.
Status time_format_check(const char *format, Error *error);

// Reads ISO 8601 or Unix time; or, if `format` is not NULL, that strptime pattern or "unix" alone.
Status time_parse(Text text, const char *format, int64_t *time_us, TimeSpelling *spelling, Error *error);

// Whether it is a time like 9:24 or 9:24:00 PM, with no date.
bool is_time_of_day(Text text);
