// The range of times that trajdb keeps: the years 0000 to 9999 UTC, in microseconds since 1970.
#pragma once

#include "trajdb.h"

#define SECOND_US INT64_C(1000000)
#define DAY_US (86400 * SECOND_US)

static inline bool time_in_range(int64_t time_us) {
    return time_us >= INT64_C(-62167219200) * SECOND_US && time_us < INT64_C(253402300800) * SECOND_US;
}

static inline int64_t divide_down(int64_t value, int64_t step) {
    return value / step - (value % step < 0);
}

typedef struct CalendarDate {
    int year, month, day; // January is month 1
} CalendarDate;

// The date of a day that is counted from 1970. gmtime would take a lock that a forked child can inherit, and
// would count leap seconds under some settings of TZ.
CalendarDate calendar_date(int64_t day);

// As trajdb_format_time. `text` has room for TRAJDB_VALUE_TEXT_SIZE bytes.
void time_format(int64_t time_us, char *text);

// The earliest and latest of some times; both TRAJDB_NO_TIME if that is all there is.
typedef struct TimeSpan {
    int64_t first_us, last_us;
} TimeSpan;

TimeSpan time_span(const int64_t *times_us, size_t count);

static inline TimeSpan no_time_span(void) {
    const TimeSpan none = {TRAJDB_NO_TIME, TRAJDB_NO_TIME};
    return none;
}

static inline bool span_is_valid(TimeSpan span) {
    return span.first_us == TRAJDB_NO_TIME
               ? span.last_us == TRAJDB_NO_TIME
               : span.first_us <= span.last_us && time_in_range(span.first_us) && time_in_range(span.last_us);
}

static inline TimeSpan join_spans(TimeSpan a, TimeSpan b) {
    const int64_t times_us[] = {a.first_us, a.last_us, b.first_us, b.last_us};
    return time_span(times_us, 4);
}

// Ends are included, and a span of no times overlaps nothing.
static inline bool spans_overlap(TimeSpan a, TimeSpan b) {
    return a.first_us != TRAJDB_NO_TIME && b.first_us != TRAJDB_NO_TIME && a.first_us <= b.last_us &&
           b.first_us <= a.last_us;
}
