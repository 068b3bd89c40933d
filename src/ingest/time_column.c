#include "ingest/time_column.h"

#include <inttypes.h>

// Past every time. From here on, a value is an index into the unsettled times.
#define UNSETTLED (INT64_C(1) << 62)

static void note_first(uint64_t *first_line, uint64_t line) {
    *first_line = *first_line == 0 ? line : *first_line;
}

static void note_order(TimeColumn *column, TimeSpelling spelling, uint64_t line) {
    if (spelling == TIME_DAY_FIRST || spelling == TIME_MONTH_FIRST)
        note_first(spelling == TIME_DAY_FIRST ? &column->day_first_line : &column->month_first_line, line);
}

void time_column_notice(TimeColumn *column, Text text, uint64_t line) {
    SpelledTime time;
    Error ignored;
    if (text.length > 0 && time_parse(text, column->format, &time, &ignored) == TRAJDB_OK)
        note_order(column, time.spelling, line);
}

Status time_column_read(TimeColumn *column, Text text, uint64_t line, int64_t *time_us, Error *error) {
    SpelledTime time;
    TRY(time_parse(text, column->format, &time, error));
    column->spellings |= time.spelling;
    column->date_like_lead += time.spelling == TIME_NUMBER_LIKE_DATE ? 1 : -1;
    *time_us = time.us;
    note_order(column, time.spelling, line);
    if (time.spelling != TIME_EITHER_ORDER || column->month_first_line > 0)
        return TRAJDB_OK;
    if (column->day_first_line > 0) {
        *time_us = time.day_first_us;
        return TRAJDB_OK;
    }
    if (column->either_line == 0)
        column->either_text = excerpt(text);
    note_first(&column->either_line, line);
    const size_t count = column->unsettled.count;
    const SpelledTime *last = count > 0 ? &column->unsettled.items[count - 1] : NULL;
    if (!last || last->us != time.us || last->day_first_us != time.day_first_us)
        TRY(ARRAY_PUSH(column->unsettled, time, error));
    *time_us = UNSETTLED + (int64_t)column->unsettled.count - 1;
    return TRAJDB_OK;
}

Status time_column_settle(TimeColumn *column, int64_t *times_us, size_t count, Error *error) {
    const bool is_day_first = column->day_first_line > 0;
    if (is_day_first && column->month_first_line > 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    ":%" PRIu64 ": the date has its day first, but on line %" PRIu64
                    " the month is first; make them "
                    "agree, or give the right pattern with --time-format",
                    column->day_first_line, column->month_first_line);
    if (column->date_like_lead > 0)
        return FAIL(
            error, TRAJDB_BAD_INPUT,
            ": the times could be Unix times or dates without dashes; say which with --time-format unix, "
            "or a pattern such as '%%Y%%m%%d' or '%%Y%%m%%d%%H%%M%%S'");
    if (column->unsettled.count == 0)
        return TRAJDB_OK;
    if (!is_day_first && column->month_first_line == 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    ":%" PRIu64
                    ": '%s' could have the day or the month first, and no row settles it; give its pattern "
                    "with --time-format, as in '%%d/%%m/%%Y %%H:%%M:%%S' or '%%m/%%d/%%Y %%H:%%M'",
                    column->either_line, column->either_text.string);
    for (size_t i = 0; i < count; i++) {
        if (times_us[i] < UNSETTLED)
            continue;
        const SpelledTime *time = &column->unsettled.items[times_us[i] - UNSETTLED];
        times_us[i] = is_day_first ? time->day_first_us : time->us;
    }
    ARRAY_FREE(column->unsettled);
    return TRAJDB_OK;
}

void time_column_free(TimeColumn *column) {
    ARRAY_FREE(column->unsettled);
}
