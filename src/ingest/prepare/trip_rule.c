#include "ingest/prepare/trip_rule.h"

#include "base/calendar.h"

Status trip_rule_from_options(const trajdb_ingest_options *options, TripRule *rule, Error *error) {
    static const char *const NAMES[] = {
        [PERIOD_DAY] = "day", [PERIOD_WEEK] = "week", [PERIOD_MONTH] = "month", [PERIOD_YEAR] = "year"};
    *rule = (TripRule){.gap_us = options->split_gap_us};
    TRY(clock_from_option(options->timezone, &rule->calendar, error));
    for (Period period = PERIOD_DAY; options->split_every && period <= PERIOD_YEAR; period++)
        if (strcmp(options->split_every, NAMES[period]) == 0)
            rule->period = period;
    if (options->split_every && rule->period == PERIOD_NONE)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦split_every⟧ takes day, week, month or year, not '%s'",
                    excerpt(text_of(options->split_every)).string);
    return TRAJDB_OK;
}

// The same for two days exactly if they are in the same period. Weeks start on Monday.
static int64_t period_number(int64_t day, Period period) {
    enum { DAYS_FROM_MONDAY_TO_EPOCH = 3 };
    if (period == PERIOD_DAY || period == PERIOD_WEEK)
        return period == PERIOD_DAY ? day : divide_down(day + DAYS_FROM_MONDAY_TO_EPOCH, 7);
    const CalendarDate date = calendar_date(day);
    return period == PERIOD_YEAR ? date.year : date.year * 12L + date.month;
}

static int64_t day_of(Clock calendar, int64_t time_us) {
    return divide_down(
        time_us + (calendar.zone ? zone_offset_us(calendar.zone, time_us) : calendar.offset_us), DAY_US);
}

bool trip_rule_cuts(const TripRule *rule, int64_t before_us, int64_t after_us) {
    if (rule->gap_us > 0 && after_us - before_us > rule->gap_us)
        return true;
    if (rule->period == PERIOD_NONE)
        return false;
    const int64_t days[] = {day_of(rule->calendar, before_us), day_of(rule->calendar, after_us)};
    return days[0] != days[1] && period_number(days[0], rule->period) != period_number(days[1], rule->period);
}

Status trip_name(Text source, int64_t start_us, TripName *name, Error *error) {
    memcpy(name->text, source.bytes, source.length);
    name->text[source.length] = '#';
    time_format(start_us, name->text + source.length + 1);
    if (strlen(name->text) > MAX_ID_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "with its trip's start, the id '%s' is past the limit of 1 KiB",
                    excerpt(text_of(name->text)).string);
    return TRAJDB_OK;
}

bool trip_start(Text id, Text source, int64_t *start_us) {
    TripName name;
    Error ignored;
    return id.length > source.length + 1 &&
           time_parse_iso(text_between(id.bytes + source.length + 1, text_end(id)), start_us) &&
           trip_name(source, *start_us, &name, &ignored) == TRAJDB_OK && text_equal(text_of(name.text), id);
}
