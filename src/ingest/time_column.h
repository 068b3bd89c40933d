// The times of one file, where one row can settle how the others are meant.
#pragma once

#include "base/array.h"
#include "ingest/times.h"

// Set `format`, and zero the rest.
typedef struct TimeColumn {
    const char *format;                                     // or NULL
    int64_t date_like_lead;                                 // of numbers like dates over all other times
    unsigned spellings;                                     // every TimeSpelling seen
    uint64_t day_first_line, month_first_line, either_line; // the first of each, or 0
    Excerpt either_text;
    ARRAY(SpelledTime) unsettled;
} TimeColumn;

// Until the order of day and month is known, `*time_us` stands for both readings. It is not a time then.
Status time_column_read(TimeColumn *column, Text text, uint64_t line, int64_t *time_us, Error *error);

// For a row that gives no point.
void time_column_notice(TimeColumn *column, Text text, uint64_t line);

// At the end of the file: turns what was read into times. An error starts with ":LINE: " or ": ".
Status time_column_settle(TimeColumn *column, int64_t *times_us, size_t count, Error *error);

void time_column_free(TimeColumn *column);
