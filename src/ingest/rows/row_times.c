#include "ingest/rows/row_times.h"

#include <math.h>

#include "base/number.h"
#include "ingest/cells/missing.h"

// ---- Headers ----

Status row_times_read_heading(Rows *rows, Heading heading, Error *error) {
    RowTimes *times = &rows->times;
    const size_t count = rows->columns.roles[ROLE_TIME].count;
    if (!heading.units) {
        times->rules = rows->options == rows->intake->options ? rows->intake->time_rules : (TimeRules){0};
        times->header_zone = rows->options->timezone ? ZONE_KNOWN : ZONE_UNSTATED;
    }
    for (size_t i = 0; i < count; i++) {
        const Text header = heading_of(rows, heading, ROLE_TIME, i);
        if (count == 1 && !times->rules.format && !time_scale_in_header(header, &times->rules.scale))
            return REFUSE_FILE(rows, error,
                               "the times are in '%s', which is not clear; give ⟦time_format=unix⟧, or a "
                               "scale such as 'days since 1950-01-01'",
                               excerpt(header).string);
        const ZoneKind zone =
            rows->options->timezone ? ZONE_UNSTATED : time_zone_in(header, &times->rules.clock);
        if (zone != ZONE_UNSTATED) {
            times->header_zone = zone;
            times->header = excerpt(header);
        }
    }
    return TRAJDB_OK;
}

// ---- Cells ----

// Spreadsheets give a date a midnight, and a time of day one of the first days of their calendar.
static void strip_fillers(Text *date, Text *clock) {
    static const char *const MIDNIGHTS[] = {" 00:00:00", "T00:00:00", "T00:00:00Z",  " 00:00",
                                            " 0:00",     " 0:00:00",  " 12:00:00 AM"};
    static const char *const FIRST_DAYS[] = {"1899-12-30", "1899-12-31", "1900-01-01"};
    for (size_t i = 0; i < COUNT_OF(MIDNIGHTS) && date->length > 10; i++)
        text_take_suffix(date, MIDNIGHTS[i]);
    for (size_t i = 0; i < COUNT_OF(FIRST_DAYS) && clock->length > 11; i++)
        if (text_take_prefix(clock, FIRST_DAYS[i]))
            *clock = (Text){clock->bytes + 1, clock->length - 1};
}

// A date and a time of day need both cells. Beside a date column, the time column may also be a whole time.
static Status join_date_and_time(Rows *rows, Text *value, Error *error) {
    Text date = text_trim(cell_of(rows, ROLE_TIME, 0));
    Text clock = text_trim(cell_of(rows, ROLE_TIME, 1));
    *value = clock;
    if (is_missing(clock)) {
        time_column_notice(&rows->intake->file.times, &rows->times.rules, date, rows->line);
        return TRAJDB_OK;
    }
    if (!rows->times.rules.format) {
        strip_fillers(&date, &clock);
        const bool is_whole = has_date_and_clock(clock);
        if (is_whole ? dates_disagree(date, clock) : clock.length <= 2 && !rows->options->time)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "'%s' is not a time of day on '%s'; choose the columns with ⟦time⟧",
                        excerpt(clock).string, excerpt(date).string);
        if (is_whole)
            return TRAJDB_OK;
    }
    Bytes *joined = &rows->joined[ROLE_TIME];
    joined->count = 0;
    TRY(bytes_append(joined, date.bytes, date.length, error));
    TRY(ARRAY_PUSH(*joined, ' ', error));
    TRY(bytes_append(joined, clock.bytes, clock.length, error));
    *value = (Text){joined->items, joined->count};
    return TRAJDB_OK;
}

static Status join_all(Rows *rows, Text *value, Error *error) {
    Bytes *joined = &rows->joined[ROLE_TIME];
    joined->count = 0;
    for (size_t i = 0; i < rows->columns.roles[ROLE_TIME].count; i++) {
        const Text cell = cell_of(rows, ROLE_TIME, i);
        if (!is_missing(cell)) {
            TRY(bytes_append(joined, cell.bytes, cell.length, error));
            TRY(ARRAY_PUSH(*joined, ' ', error));
        }
    }
    *value = joined->count > 0 ? (Text){joined->items, joined->count} : text_of("");
    return TRAJDB_OK;
}

static inline Status time_value(Rows *rows, Text *value, Error *error) {
    const size_t count = rows->columns.roles[ROLE_TIME].count;
    Text joined = text_of("");
    if (count > 1)
        TRY((count == 2 ? join_date_and_time : join_all)(rows, &joined, error));
    const Text cell = count == 1 ? cell_of(rows, ROLE_TIME, 0) : joined;
    // A spreadsheet may guard a time before 1970 as it does a formula.
    const bool is_guarded = rows->record && cell.length > 1 && cell.bytes[0] == '\'' && cell.bytes[1] == '-';
    *value = text_trim((Text){cell.bytes + is_guarded, cell.length - is_guarded});
    return TRAJDB_OK;
}

// ---- Zones ----

// A column that is merely named "zone" or "offset" may be about something else, and counts only where its
// cell is unmistakable. Minutes are never read, since JavaScript gives them the opposite sign.
static ZoneKind zone_of_cell(const Rows *rows, Text cell, Clock *clock) {
    double hours = 0;
    const bool is_number = number_scan(cell.bytes, text_end(cell), &hours) == text_end(cell);
    if (rows->columns.zone_name_is_vague) {
        const bool is_unmistakable = !is_number && cell.length > 3;
        return is_unmistakable ? time_zone_in(cell, clock) : ZONE_UNSTATED;
    }
    if (is_number && cell.length < 5 && fabs(hours) <= 14) {
        *clock = (Clock){.offset_us = llrint(hours * 3600) * SECOND_US};
        return ZONE_KNOWN;
    }
    return time_zone_in(cell, clock) == ZONE_KNOWN ? ZONE_KNOWN : ZONE_NAMED;
}

static Status read_in_its_zone(Rows *rows, Text value, int64_t *time_us, Error *error) {
    RowTimes *times = &rows->times;
    TimeColumn *column = &rows->intake->file.times;
    TimeRules rules = times->rules;
    const Text cell = has_role(rows, ROLE_ZONE) ? text_trim(cell_of(rows, ROLE_ZONE, 0)) : text_of("");
    const ZoneKind cell_zone = times->header_zone == ZONE_KNOWN || is_missing(cell)
                                   ? ZONE_UNSTATED
                                   : zone_of_cell(rows, cell, &rules.clock);
    TRY(time_column_read(column, &rules, value, rows->line, time_us, error));
    if (column->latest_has_zone)
        return TRAJDB_OK;
    times->used_zone_column |= cell_zone == ZONE_KNOWN;
    times->lacked_a_zone |= cell_zone != ZONE_KNOWN;
    if ((cell_zone == ZONE_UNSTATED ? times->header_zone : cell_zone) != ZONE_NAMED)
        return TRAJDB_OK;
    error_set(error, TRAJDB_BAD_INPUT,
              "the time has no offset, and seems to be in the zone '%s'; give its zone as in "
              "⟦timezone=Europe/Vienna⟧, or ⟦timezone=UTC⟧ if the times are in UTC already",
              cell_zone == ZONE_NAMED ? excerpt(cell).string : times->header.string);
    return intake_stop(rows->intake, rows->line, error);
}

// ---- Rows ----

static Status read_time(Rows *rows, int64_t *time_us, Error *error) {
    RowTimes *times = &rows->times;
    TimeColumn *column = &rows->intake->file.times;
    Text value = {0};
    times->were_read = true;
    TRY(time_value(rows, &value, error));
    if (is_missing_time(value))
        return TRAJDB_OK;
    if (column->spellings == 0 && !times->rules.format && rows->columns.roles[ROLE_TIME].count == 1 &&
        is_time_of_day(value)) {
        times->time_of_day_line = times->time_of_day_line == 0 ? rows->line : times->time_of_day_line;
        return TRAJDB_OK;
    }
    if (has_role(rows, ROLE_ZONE) || times->header_zone > ZONE_KNOWN)
        return read_in_its_zone(rows, value, time_us, error);
    return time_column_read(column, &times->rules, value, rows->line, time_us, error);
}

Status row_time(Rows *rows, int64_t *time_us, Error *error) {
    return has_role(rows, ROLE_TIME) ? in_column(rows, ROLE_TIME, read_time(rows, time_us, error), error)
                                     : TRAJDB_OK;
}

Status row_time_notice(Rows *rows, Error *error) {
    Text time = {0};
    const Status status = time_value(rows, &time, error);
    if (status == TRAJDB_OK)
        time_column_notice(&rows->intake->file.times, &rows->times.rules, time, rows->line);
    return status == TRAJDB_BAD_INPUT ? TRAJDB_OK : status;
}

static Status count_from_the_start(Rows *rows, Shape *shape, Error *error) {
    const int64_t interval_us = rows->options->interval_us;
    int64_t start_us = TRAJDB_NO_TIME;
    rows->times.were_line_starts = true;
    TRY(row_time(rows, &start_us, error));
    for (size_t i = 0; start_us != TRAJDB_NO_TIME && i < (interval_us > 0 ? shape->vertices.count : 1); i++) {
        Vertex *vertex = &shape->vertices.items[i];
        TRY(time_column_step(&rows->intake->file.times, start_us, vertex->number, interval_us,
                             &vertex->time_us, error));
    }
    return TRAJDB_OK;
}

static Status take_measures(Rows *rows, Shape *shape, Error *error) {
    rows->times.came_from_measures = true;
    for (Vertex *vertex = shape->vertices.items; vertex < shape->vertices.items + shape->vertices.count;
         vertex++) {
        char number[TRAJDB_VALUE_TEXT_SIZE] = "";
        if (vertex->measure != 0)
            number_format(vertex->measure, number, sizeof number);
        TRY(intake_time(rows->intake, text_of(number), rows->line, &vertex->time_us, error));
    }
    return TRAJDB_OK;
}

Status row_times_of_shape(Rows *rows, Shape *shape, Error *error) {
    const trajdb_ingest_options *options = rows->options;
    bool has_times = false;
    for (size_t i = 0; i < shape->vertices.count && !has_times; i++)
        has_times = shape->vertices.items[i].time_us != TRAJDB_NO_TIME;
    if (has_times || option_is_none(options->time)) {
        // The time that --time names is the first of the line's own.
        rows->intake->option_uses |= has_role(rows, ROLE_TIME) ? USES_TIME_COLUMN : 0;
        return TRAJDB_OK;
    }
    if (has_role(rows, ROLE_TIME) && !shape->is_line)
        return TRAJDB_OK;
    if (has_role(rows, ROLE_TIME) && (options->time || options->interval_us > 0))
        return count_from_the_start(rows, shape, error);
    return shape_measures_are_times(shape) ? take_measures(rows, shape, error) : TRAJDB_OK;
}

// ---- The whole file ----

void row_times_join(RowTimes *times, const RowTimes *piece, uint64_t lines_before) {
    if (times->time_of_day_line == 0 && piece->time_of_day_line > 0)
        times->time_of_day_line = lines_before + piece->time_of_day_line;
    times->were_read |= piece->were_read;
    times->lacked_a_zone |= piece->lacked_a_zone;
    times->used_zone_column |= piece->used_zone_column;
    times->came_from_measures |= piece->came_from_measures;
    times->were_line_starts |= piece->were_line_starts;
}

Status row_times_check(const Rows *rows, Error *error) {
    const FileIntake *file = &rows->intake->file;
    if (rows->times.time_of_day_line > 0 && file->times.spellings != 0)
        return source_refuse(file->source, rows->times.time_of_day_line,
                             "the time has no date, though later ones do; add it, or use ⟦time=none⟧", error);
    if (rows->times.time_of_day_line > 0 && rows->options->time)
        return source_refuse(file->source, rows->times.time_of_day_line,
                             "the time has no date; name the date's column too, as in ⟦time=date,time⟧",
                             error);
    if (times_are_small(file->times.spellings))
        return intake_check_small_times(rows->intake, file->first_point, file->source->name, error);
    return TRAJDB_OK;
}

Status row_times_give_notes(Rows *rows, Error *error) {
    const RowTimes *times = &rows->times;
    Intake *intake = rows->intake;
    const bool ignored_line_times = rows->shape_count > 0 && has_role(rows, ROLE_TIME) &&
                                    intake->file.times.spellings == 0 && !times->were_read;
    const struct {
        bool applies;
        const char *note;
    } notes[] = {
        {times_are_small(intake->file.times.spellings),
         "the times are small numbers, and were counted from 1970"},
        {rows->columns.time_is_ambiguous && rows->point_count > 0,
         "several columns could be the time, so none was used; choose one with ⟦time⟧"},
        {times->time_of_day_line > 0, "the times have no dates and were ignored"},
        {times->came_from_measures, "the last coordinate was read as Unix time; ⟦time=none⟧ ignores it"},
        {ignored_line_times,
         "the lines have no times; ⟦time⟧ names the column of their start, and ⟦interval⟧ gives the step"},
        {times->were_line_starts && rows->options->interval_us == 0,
         "only the first point of each line has a time; ⟦interval⟧ gives the others theirs"},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies)
            TRY(intake_note(intake, notes[i].note, error));
    if (times->header_zone == ZONE_LOCAL && times->lacked_a_zone)
        return intake_warn(intake,
                           "the local times were read as UTC; give their zone as in ⟦timezone=Europe/Vienna⟧",
                           error);
    return TRAJDB_OK;
}
