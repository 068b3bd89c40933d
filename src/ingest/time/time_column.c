#include "ingest/time/time_column.h"

#include <inttypes.h>

#include "base/chores.h"
#include "base/digits.h"

// ---- Pending values ----

// A pending value is past every time. It has its kind above the lowest PAYLOAD_BITS.
enum { PAYLOAD_BITS = 59, STEP_BITS = 26 };
#define PENDING (INT64_C(1) << 62)

// The kinds below these are the UnixUnits. Their payload is the time in that unit, plus NUMBER_BIAS.
enum {
    PENDING_DATE = UNIX_UNITS, // an index of `undecided_dates`
    PENDING_STEP,              // an index of `line_starts`, above a count of steps
    PENDING_REPEATED,          // an index of `repeated_readings`
};
#define NUMBER_BIAS (INT64_C(1) << 57)

static int64_t pending(unsigned kind, int64_t payload) {
    return PENDING | (int64_t)kind << PAYLOAD_BITS | payload;
}

static unsigned kind_of(int64_t value) {
    return (unsigned)((value - PENDING) >> PAYLOAD_BITS);
}

static int64_t payload_of(int64_t value) {
    return value & ((INT64_C(1) << PAYLOAD_BITS) - 1);
}

// ---- Reading ----

static void note_first(uint64_t *first_line, uint64_t line) {
    *first_line = *first_line == 0 ? line : *first_line;
}

static void note_order(TimeColumn *column, TimeSpelling spelling, uint64_t line) {
    if (spelling == TIME_DAY_FIRST || spelling == TIME_MONTH_FIRST)
        note_first(spelling == TIME_DAY_FIRST ? &column->day_first_line : &column->month_first_line, line);
}

void time_column_notice(TimeColumn *column, const TimeRules *rules, Text text, uint64_t line) {
    SpelledTime time;
    Error ignored;
    if (text.length > 0 && !rules->format && time_parse(text, NULL, &time, &ignored) == TRAJDB_OK)
        note_order(column, time.spelling, line);
}

static inline void note_time(TimeColumn *column, SpelledTime time) {
    column->latest_us = time.us;
    column->latest_has_zone = time.has_zone;
    column->spellings |= time.spelling;
    column->date_like_lead += time.spelling == TIME_NUMBER_LIKE_DATE ? 1 : -1;
    column->has_time_of_day = column->has_time_of_day || time.us % DAY_US != 0;
    column->has_fraction = column->has_fraction || time.us % SECOND_US != 0;
}

static inline void note_span(TimeColumn *column, UnixUnit unit, TimeSpan more) {
    TimeSpan *span = &column->spans[unit];
    *span = column->has_unit[unit]
                ? (TimeSpan){MIN(span->first_us, more.first_us), MAX(span->last_us, more.last_us)}
                : more;
    column->has_unit[unit] = true;
}

// Turns a clock's reading into a time, which is pending if the clock showed it twice.
static Status read_clock(TimeColumn *column, Clock clock, Text text, int64_t *time_us, Error *error) {
    const int64_t fixed_us = *time_us - clock.offset_us;
    const Readings readings =
        clock.zone ? zone_readings(clock.zone, *time_us) : (Readings){fixed_us, fixed_us};
    *time_us = readings.before_us;
    if (!time_in_range(readings.before_us) || !time_in_range(readings.after_us))
        return time_out_of_range(text, error);
    if (readings.before_us >= readings.after_us)
        return TRAJDB_OK;
    *time_us = pending(PENDING_REPEATED, (int64_t)column->repeated_readings.count);
    return ARRAY_PUSH(column->repeated_readings, readings, error);
}

static Status read_number(TimeColumn *column, const TimeRules *rules, Text text, const TimeCount *count,
                          int64_t *time_us, Error *error) {
    const bool has_scale = rules->scale.unit_ns > 0;
    const UnixUnit unit = time_count_unit(count);
    const int64_t us = time_count_to_us(count, has_scale ? rules->scale : unix_scale(unit));
    if (has_scale ? !time_in_range(us) : count->whole == TIME_COUNT_LIMIT)
        return time_out_of_range(text, error);
    // Days from an epoch of their own, as in a spreadsheet, are on the local clock. Unix times never are.
    const bool is_local = rules->scale.epoch_us != 0;
    note_time(column, (SpelledTime){.spelling = rules->format || is_local ? TIME_CLEAR
                                                                          : time_spelling_of_number(text, us),
                                    .us = us,
                                    .has_zone = !is_local});
    if (has_scale) {
        *time_us = us;
        return is_local ? read_clock(column, rules->clock, text, time_us, error) : TRAJDB_OK;
    }
    *time_us = pending(unit, us + NUMBER_BIAS);
    column->is_unix = rules->format != NULL;
    // 0 and -1 often stand for no time, and say nothing about the unit.
    if (count->whole > 1)
        note_span(column, unit, (TimeSpan){us, us});
    return TRAJDB_OK;
}

static Status keep_both_readings(TimeColumn *column, SpelledTime time, Text text, uint64_t line,
                                 int64_t *time_us, Error *error) {
    if (column->either_line == 0)
        column->either_text = excerpt(text);
    note_first(&column->either_line, line);
    const size_t count = column->undecided_dates.count;
    const SpelledTime *last = count > 0 ? &column->undecided_dates.items[count - 1] : NULL;
    if (!last || last->us != time.us || last->day_first_us != time.day_first_us)
        TRY(ARRAY_PUSH(column->undecided_dates, time, error));
    *time_us = pending(PENDING_DATE, (int64_t)column->undecided_dates.count - 1);
    return TRAJDB_OK;
}

// Seconds or milliseconds from 2001 to 2030, which cannot be taken for a date.
static inline bool read_usual_number(TimeColumn *column, Text text, int64_t *time_us) {
    const UnixUnit unit = text.length == 10 ? UNIX_SECONDS : UNIX_MILLISECONDS;
    const size_t rest = text.length - 8;
    const uint64_t first = digit_values(load_eight_bytes(text.bytes));
    const uint64_t last = digit_values(load_eight_bytes(text.bytes + rest)) & UINT64_MAX << 8 * (8 - rest);
    if (text.bytes[0] != '1' || text.bytes[1] == '9' || !are_eight_digits(first) || !are_eight_digits(last))
        return false;
    const int64_t us = (int64_t)(number_of_eight_digits(first) * 100 * SECOND_US +
                                 number_of_eight_digits(last) * (unit == UNIX_SECONDS ? SECOND_US : 1000));
    note_time(column, (SpelledTime){.spelling = TIME_CLEAR, .us = us, .has_zone = true});
    note_span(column, unit, (TimeSpan){us, us});
    *time_us = pending(unit, us + NUMBER_BIAS);
    return true;
}

static bool read_usual_date(TimeColumn *column, const char *date) {
    if (column->latest_date[0] != '\0' && memcmp(date, column->latest_date, sizeof column->latest_date) == 0)
        return true;
    int64_t date_us = 0;
    if (date[7] != '-' || !is_digit(date[9]) ||
        !time_parse_iso((Text){date, sizeof column->latest_date}, &date_us))
        return false;
    memcpy(column->latest_date, date, sizeof column->latest_date);
    column->latest_date_us = date_us;
    return true;
}

// A date, a T or a space, HH:MM:SS, and perhaps milliseconds and a Z.
static inline bool read_usual_iso(TimeColumn *column, Clock clock, Text text, int64_t *time_us) {
    enum { CLOCK_AT = 11, FRACTION_AT = 19 };
    const uint64_t colons = UINT64_C(0x0000FF0000FF0000);
    const bool has_zone = text.bytes[text.length - 1] == 'Z';
    const size_t fraction_length = text.length - has_zone - FRACTION_AT;
    const char *fraction = text.bytes + FRACTION_AT;
    const uint64_t values = load_eight_bytes(text.bytes + CLOCK_AT) ^ load_eight_bytes("00:00:00");
    // The colons become zeros between the parts.
    const int64_t parts = (int64_t)number_of_eight_digits(values);
    const int64_t hours = parts / 1000000;
    const int64_t minutes = parts / 1000 % 1000;
    const int64_t seconds = parts % 1000;
    const bool has_milliseconds = fraction_length == 4 && fraction[0] == '.' && is_digit(fraction[1]) &&
                                  is_digit(fraction[2]) && is_digit(fraction[3]);
    if ((!has_zone && (clock.zone || clock.offset_us != 0)) || (fraction_length != 0 && !has_milliseconds) ||
        (text.bytes[CLOCK_AT - 1] != 'T' && text.bytes[CLOCK_AT - 1] != ' ') || (values & colons) != 0 ||
        !are_eight_digits(values) || hours > 23 || minutes > 59 || seconds > 59 ||
        !read_usual_date(column, text.bytes))
        return false;
    const int64_t milliseconds =
        has_milliseconds ? (fraction[1] - '0') * 100 + (fraction[2] - '0') * 10 + (fraction[3] - '0') : 0;
    *time_us =
        column->latest_date_us + ((hours * 60 + minutes) * 60 + seconds) * SECOND_US + milliseconds * 1000;
    note_time(column, (SpelledTime){.spelling = TIME_CLEAR, .us = *time_us, .has_zone = has_zone});
    return true;
}

bool time_column_read_usual(TimeColumn *column, const TimeRules *rules, Text text, int64_t *time_us) {
    if (rules->format)
        return false;
    if (text.length == 10 || text.length == 13)
        return rules->scale.unit_ns == 0 && read_usual_number(column, text, time_us);
    return text.length >= 19 && read_usual_iso(column, rules->clock, text, time_us);
}

Status time_column_take(TimeColumn *column, const TimeRules *rules, bool has_zone, int64_t *time_us,
                        Error *error) {
    note_time(column, (SpelledTime){.spelling = TIME_CLEAR, .us = *time_us, .has_zone = has_zone});
    if (has_zone || (!rules->clock.zone && rules->clock.offset_us == 0))
        return TRAJDB_OK;
    return read_clock(column, rules->clock, text_of("at the end of the calendar"), time_us, error);
}

Status time_column_read(TimeColumn *column, const TimeRules *rules, Text text, uint64_t line,
                        int64_t *time_us, Error *error) {
    if (time_column_read_usual(column, rules, text, time_us))
        return TRAJDB_OK;
    TimeCount count;
    if (!rules->is_pattern && time_count_read(text, &count))
        return read_number(column, rules, text, &count, time_us, error);
    const bool has_format = rules->format && !(rules->prefers_iso && time_parse_iso(text, time_us));
    if (has_format && !rules->is_pattern)
        return FAIL(error, TRAJDB_BAD_INPUT, "time '%s' does not fit ⟦time_format⟧ '%s', which reads numbers",
                    excerpt(text).string, rules->format);
    SpelledTime time;
    TRY(time_parse(text, has_format ? rules->format : NULL, &time, error));
    note_time(column, time);
    note_order(column, time.spelling, line);
    if (!time.has_zone && (rules->clock.zone || rules->clock.offset_us != 0)) {
        TRY(read_clock(column, rules->clock, text, &time.us, error));
        if (time.spelling == TIME_EITHER_ORDER)
            TRY(read_clock(column, rules->clock, text, &time.day_first_us, error));
    }
    const bool is_either = time.spelling == TIME_EITHER_ORDER && column->month_first_line == 0;
    if (is_either && column->day_first_line == 0)
        return keep_both_readings(column, time, text, line, time_us, error);
    *time_us = is_either ? time.day_first_us : time.us;
    return TRAJDB_OK;
}

static bool add_steps(int64_t start_us, int64_t steps, int64_t interval_us, int64_t *time_us) {
    int64_t later_us = 0;
    return !__builtin_mul_overflow(steps, interval_us, &later_us) &&
           !__builtin_add_overflow(start_us, later_us, time_us) && time_in_range(*time_us);
}

Status time_column_step(TimeColumn *column, int64_t start_us, uint32_t steps, int64_t interval_us,
                        int64_t *time_us, Error *error) {
    const bool is_pending = start_us >= PENDING;
    if (steps >> STEP_BITS != 0 || !add_steps(is_pending ? 0 : start_us, steps, interval_us, time_us))
        return FAIL(error, TRAJDB_BAD_INPUT, "⟦interval⟧ takes the line past the year 9999");
    if (!is_pending)
        return TRAJDB_OK;
    I64s *starts = &column->line_starts;
    if (starts->count == 0 || starts->items[starts->count - 1] != start_us)
        TRY(ARRAY_PUSH(*starts, start_us, error));
    column->interval_us = interval_us;
    *time_us = pending(PENDING_STEP, (int64_t)(starts->count - 1) << STEP_BITS | steps);
    return TRAJDB_OK;
}

// ---- Pieces ----

TimeColumn time_column_fork(const TimeColumn *column) {
    return (TimeColumn){.spellings = column->spellings,
                        .latest_us = column->latest_us,
                        .day_first_line = column->day_first_line,
                        .month_first_line = column->month_first_line};
}

// What a fork's value becomes when the fork's lists are put after the column's.
static int64_t after_join(const TimeColumn *column, int64_t value) {
    if (value < PENDING)
        return value;
    const unsigned kind = kind_of(value);
    return value + (int64_t)(kind == PENDING_DATE       ? column->undecided_dates.count
                             : kind == PENDING_STEP     ? column->line_starts.count << STEP_BITS
                             : kind == PENDING_REPEATED ? column->repeated_readings.count
                                                        : 0);
}

static Status join_lists(TimeColumn *column, const TimeColumn *fork, int64_t *times_us, size_t count,
                         Error *error) {
    if (fork->undecided_dates.count + fork->line_starts.count + fork->repeated_readings.count == 0)
        return TRAJDB_OK;
    for (size_t i = 0; i < count; i++)
        times_us[i] = after_join(column, times_us[i]);
    for (size_t i = 0; i < fork->line_starts.count; i++) {
        const int64_t start = after_join(column, fork->line_starts.items[i]);
        TRY(ARRAY_PUSH(column->line_starts, start, error));
        column->interval_us = fork->interval_us;
    }
    for (size_t i = 0; i < fork->undecided_dates.count; i++) {
        SpelledTime time = fork->undecided_dates.items[i];
        time.us = after_join(column, time.us);
        time.day_first_us = after_join(column, time.day_first_us);
        TRY(ARRAY_PUSH(column->undecided_dates, time, error));
    }
    return ARRAY_APPEND(column->repeated_readings, fork->repeated_readings, error);
}

static void join_line(uint64_t *first_line, uint64_t line, uint64_t lines_before) {
    note_first(first_line, line == 0 ? 0 : lines_before + line);
}

Status time_column_join(TimeColumn *column, const TimeColumn *fork, uint64_t lines_before, int64_t *times_us,
                        size_t count, Error *error) {
    column->spellings |= fork->spellings;
    column->has_time_of_day |= fork->has_time_of_day;
    column->has_fraction |= fork->has_fraction;
    column->latest_us = fork->latest_us;
    column->either_text = column->either_line == 0 ? fork->either_text : column->either_text;
    join_line(&column->day_first_line, fork->day_first_line, lines_before);
    join_line(&column->month_first_line, fork->month_first_line, lines_before);
    join_line(&column->either_line, fork->either_line, lines_before);
    column->date_like_lead += fork->date_like_lead;
    column->is_unix |= fork->is_unix;
    for (UnixUnit unit = 0; unit < UNIX_UNITS; unit++)
        if (fork->has_unit[unit])
            note_span(column, unit, fork->spans[unit]);
    return join_lists(column, fork, times_us, count, error);
}

// ---- Resolving ----

static Status check_dates(const TimeColumn *column, Error *error) {
    if (column->day_first_line > 0 && column->month_first_line > 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    ":%" PRIu64 ": the date has its day first, but on line %" PRIu64
                    " the month is first; make them agree, or give the right pattern with ⟦time_format⟧",
                    column->day_first_line, column->month_first_line);
    if (column->date_like_lead > 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    ": the times could be Unix times or dates without dashes; say which with "
                    "⟦time_format=unix⟧, or a pattern such as '%%Y%%m%%d' or '%%Y%%m%%d%%H%%M%%S'");
    if (column->undecided_dates.count > 0 && column->day_first_line == 0 && column->month_first_line == 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    ":%" PRIu64
                    ": '%s' could have the day or the month first, and no row decides it; give its pattern "
                    "with ⟦time_format⟧, as in '%%d/%%m/%%Y %%H:%%M:%%S' or '%%m/%%d/%%Y %%H:%%M'",
                    column->either_line, column->either_text.string);
    return TRAJDB_OK;
}

// Of a date or a number. The result may still be in a repeated hour.
static int64_t resolved(const TimeColumn *column, int64_t value) {
    if (kind_of(value) == PENDING_REPEATED)
        return value;
    if (kind_of(value) != PENDING_DATE)
        return unix_reading_apply(&column->unix_reading, kind_of(value), payload_of(value) - NUMBER_BIAS);
    const SpelledTime *time = &column->undecided_dates.items[payload_of(value)];
    return column->day_first_line > 0 ? time->day_first_us : time->us;
}

enum { PIECE_TIMES = 1 << 16 };

typedef struct Resolving {
    TimeColumn *column;
    int64_t *times_us;
    size_t count, piece_times;
} Resolving;

static Status resolve_piece(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    const Resolving *resolving = context;
    TimeColumn *column = resolving->column;
    int64_t *times_us = resolving->times_us;
    const int64_t *end = times_us + MIN((piece + 1) * resolving->piece_times, resolving->count);
    for (int64_t *time_us = times_us + piece * resolving->piece_times; time_us < end; time_us++) {
        if (*time_us < PENDING)
            continue;
        const bool is_step = kind_of(*time_us) == PENDING_STEP;
        const int64_t start =
            is_step ? column->line_starts.items[payload_of(*time_us) >> STEP_BITS] : *time_us;
        const int64_t steps = is_step ? *time_us & ((1 << STEP_BITS) - 1) : 0;
        int64_t start_us = resolved(column, start);
        if (start_us >= PENDING) {
            const RepeatedTime repeated = {(size_t)(time_us - times_us),
                                           column->repeated_readings.items[payload_of(start_us)]};
            start_us = repeated.readings.before_us;
            if (!is_step)
                TRY(ARRAY_PUSH(column->repeated, repeated, error));
        }
        if (!add_steps(start_us, steps, column->interval_us, time_us))
            return FAIL(error, TRAJDB_BAD_INPUT,
                        ": a time is outside the years 0 to 9999; check ⟦time_format⟧ and any ⟦interval⟧");
    }
    return TRAJDB_OK;
}

Status time_column_resolve(TimeColumn *column, int64_t *times_us, size_t count, Pool *pool, Error *error) {
    TRY(check_dates(column, error));
    if (unix_reading_choose(column->has_unit, column->spans, column->is_unix, &column->unix_reading, error) !=
        TRAJDB_OK) {
        error_prefix(error, ": ");
        return error->status;
    }
    // The times in repeated hours are listed in order, and so by one thread.
    Resolving resolving = {column, times_us, count,
                           column->repeated_readings.count > 0 ? count : PIECE_TIMES};
    return chores_run(pool, divide_up(count, resolving.piece_times), resolve_piece, &resolving, error);
}

void time_column_free(TimeColumn *column) {
    ARRAY_FREE(column->undecided_dates);
    ARRAY_FREE(column->line_starts);
    ARRAY_FREE(column->repeated_readings);
    ARRAY_FREE(column->repeated);
}
