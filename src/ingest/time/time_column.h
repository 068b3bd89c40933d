// The times of one file, where one row can decide how the others are meant.
//
// The order of day and month, and the unit of Unix times, are known only at the end of the file. Until then
// such a time is a *pending* value, which holds what was written and is not a time. So nothing is read
// twice, and a pipe works too.
#pragma once

#include "base/array.h"
#include "base/pool.h"
#include "ingest/time/repeated_hour.h"
#include "ingest/time/time_options.h"
#include "ingest/time/unix_unit.h"

// A zeroed column is empty and valid.
typedef struct TimeColumn {
    unsigned spellings;   // every TimeSpelling seen
    bool has_time_of_day; // some time is not a midnight
    bool has_fraction;    // some time is not a whole second
    int64_t latest_us;    // of the time that was read last, before any offset
    bool latest_has_zone;
    char latest_date[10]; // in ISO 8601, since the next time is mostly on the same day
    int64_t latest_date_us;

    uint64_t day_first_line, month_first_line, either_line; // the first of each, or 0
    Excerpt either_text;
    ARRAY(SpelledTime) undecided_dates;

    // Of the numbers whose unit is not stated.
    int64_t date_like_lead;     // of numbers like dates over all other times
    bool is_unix;               // the user has said so
    bool has_unit[UNIX_UNITS];  // by the size of each number
    TimeSpan spans[UNIX_UNITS]; // of the numbers of that size, read in that unit
    UnixReading unix_reading;   // once it is resolved

    I64s line_starts; // pending times, from which other points count steps
    int64_t interval_us;

    // Where a zone's clocks change.
    ARRAY(Readings) repeated_readings; // which pending times refer to
    ARRAY(RepeatedTime)
    repeated; // once it is resolved: the points that have them, with the earlier reading for now
} TimeColumn;

// `*time_us` may be pending.
Status time_column_read(TimeColumn *column, const TimeRules *rules, Text text, uint64_t line,
                        int64_t *time_us, Error *error);

// Does the same far more quickly for the commonest spellings, such as 1714554000 and 2024-05-01T09:00:00Z.
// For any other text it returns false, and has done nothing.
bool time_column_read_usual(TimeColumn *column, const TimeRules *rules, Text text, int64_t *time_us);

// For a time that has come as a number of microseconds, and is in range. Without a zone, it is a clock's
// reading.
Status time_column_take(TimeColumn *column, const TimeRules *rules, bool has_zone, int64_t *time_us,
                        Error *error);

// For a row that gives no point.
void time_column_notice(TimeColumn *column, const TimeRules *rules, Text text, uint64_t line);

// The time so many steps after `start_us`. Either may be pending. The interval is the same for a whole file.
Status time_column_step(TimeColumn *column, int64_t start_us, uint32_t steps, int64_t interval_us,
                        int64_t *time_us, Error *error);

// An empty column for a later piece of the file, which another thread reads with its lines counted from 1.
TimeColumn time_column_fork(const TimeColumn *column);

// Takes in what such a fork has seen, after `lines_before` lines. It rewrites the pending values among the
// fork's times.
Status time_column_join(TimeColumn *column, const TimeColumn *fork, uint64_t lines_before, int64_t *times_us,
                        size_t count, Error *error);

// At the end of the file: turns what is pending into times. An error starts with ":LINE: " or ": ". `pool`
// may be NULL.
Status time_column_resolve(TimeColumn *column, int64_t *times_us, size_t count, Pool *pool, Error *error);

void time_column_free(TimeColumn *column);
