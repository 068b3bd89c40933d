// Times as files spell them.
#pragma once

#include "base/error.h"
#include "ingest/time/time_count.h"

// How a time was written. A column of nothing but small or date-like numbers may not be Unix time at all.
typedef enum TimeSpelling {
    TIME_CLEAR = 1 << 0,
    TIME_SMALL_NUMBER = 1 << 1,     // below 1e8
    TIME_NUMBER_LIKE_DATE = 1 << 2, // such as 20210304 or 202103041230
    TIME_DAY_FIRST = 1 << 3,        // 13/04/2021
    TIME_MONTH_FIRST = 1 << 4,      // 04/13/2021
    TIME_EITHER_ORDER = 1 << 5,     // 03/04/2021
} TimeSpelling;

static inline bool times_are_small(unsigned spellings) {
    return (spellings & TIME_SMALL_NUMBER) &&
           !(spellings & ~(unsigned)(TIME_SMALL_NUMBER | TIME_NUMBER_LIKE_DATE));
}

typedef struct SpelledTime {
    TimeSpelling spelling;
    int64_t us;           // for TIME_EITHER_ORDER, with the month first
    int64_t day_first_us; // only for that
    bool has_zone;        // so it is not on some local clock
} SpelledTime;

// Reads any spelling of docs/input.md; or, if `pattern` is not NULL, that strptime pattern alone. A number is
// Unix time in the unit that its size suggests.
Status time_parse(Text text, const char *pattern, SpelledTime *time, Error *error);

// Of a number that was read as this time.
TimeSpelling time_spelling_of_number(Text text, int64_t time_us);

// Fails with a message that says so.
Status time_out_of_range(Text text, Error *error);

// Reads Z, UTC, +02:00, -0330, GMT+2 or UTC+5.5 as the time by which clocks are ahead of UTC.
bool time_parse_offset(Text text, int64_t *offset_us);

// Only a date that starts with its year and a dash, and any time of day.
bool time_parse_iso(Text text, int64_t *time_us);

// Whether it is a time like 9:24 or 9:24:00 PM, with no date.
bool is_time_of_day(Text text);

// Whether it is a whole time, with more than a date.
bool has_date_and_clock(Text text);

// Whether both can be read, and lie further apart than zones explain.
bool dates_disagree(Text a, Text b);
