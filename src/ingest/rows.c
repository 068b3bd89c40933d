#include "ingest/rows.h"

#include <inttypes.h>

#include "base/number.h"
#include "ingest/position.h"

// ---- Cells ----

static bool has_role(const Rows *rows, Role role) {
    return rows->columns.roles[role].count > 0;
}

static Status in_column(const Rows *rows, Role role, Status status, Error *error) {
    const Columns *columns = &rows->columns;
    if (status == TRAJDB_BAD_INPUT && !rows->intake->has_failed)
        error_prefix(error, "%s '%s': ", rows->is_table ? "column" : "property",
                     excerpt(strings_at(&columns->names, columns->roles[role].columns[0])).string);
    return status;
}

static Text cell_of(const Rows *rows, Role role, size_t index) {
    return rows->cells[rows->columns.roles[role].columns[index]];
}

// Without the quote that export puts before what a spreadsheet would run.
static Text unguarded_cell(const Rows *rows, Role role, size_t index) {
    const Text cell = cell_of(rows, role, index);
    size_t quotes = 0;
    while (quotes < cell.length && cell.bytes[quotes] == '\'')
        quotes++;
    const bool guarded =
        rows->has_guards && quotes > 0 && quotes < cell.length && strchr("=+-@\t\r", cell.bytes[quotes]);
    return guarded ? (Text){cell.bytes + 1, cell.length - 1} : cell;
}

// Empty cells are left out, except from an id, where they tell "a/" from "/a".
static Status join_cells(Rows *rows, Role role, Text *value, Error *error) {
    Bytes *joined = &rows->joined[role];
    const bool is_id = role == ROLE_ID || role == ROLE_LINE_ID;
    bool all_empty = true;
    joined->count = 0;
    for (size_t i = 0; i < rows->columns.roles[role].count; i++) {
        const Text cell = unguarded_cell(rows, role, i);
        if (is_id ? i > 0 : !all_empty && cell.length > 0)
            TRY(bytes_append(joined, role_joiner(role), strlen(role_joiner(role)), error));
        TRY(bytes_append(joined, cell.bytes, cell.length, error));
        all_empty &= cell.length == 0;
    }
    *value = all_empty ? text_of("") : (Text){joined->items, joined->count};
    return TRAJDB_OK;
}

// A role's cells as one.
static inline Status role_value(Rows *rows, Role role, Text *value, Error *error) {
    const size_t count = rows->columns.roles[role].count;
    if (count > 1)
        return join_cells(rows, role, value, error);
    *value = count == 0 ? text_of("") : unguarded_cell(rows, role, 0);
    return TRAJDB_OK;
}

// ---- Times ----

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
        time_column_notice(&rows->intake->file.times, date, rows->line);
        return TRAJDB_OK;
    }
    if (!rows->intake->file.times.format) {
        strip_fillers(&date, &clock);
        const bool is_whole = has_date_and_clock(clock);
        if (is_whole ? dates_disagree(date, clock) : clock.length <= 2 && !rows->options->time)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "'%s' is not a time of day on '%s'; choose the columns with --time",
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

static inline Status time_value(Rows *rows, Text *value, Error *error) {
    TRY(rows->columns.roles[ROLE_TIME].count == 2 ? join_date_and_time(rows, value, error)
                                                  : role_value(rows, ROLE_TIME, value, error));
    *value = text_trim(*value);
    return TRAJDB_OK;
}

// Leaves `*time_us` as it is if the row has no time.
static Status read_time(Rows *rows, int64_t *time_us, Error *error) {
    TimeColumn *times = &rows->intake->file.times;
    Text value = {0};
    TRY(time_value(rows, &value, error));
    if (is_missing(value))
        return TRAJDB_OK;
    if (times->spellings == 0 && !times->format && rows->columns.roles[ROLE_TIME].count == 1 &&
        is_time_of_day(value)) {
        rows->time_of_day_line = rows->time_of_day_line == 0 ? rows->line : rows->time_of_day_line;
        return TRAJDB_OK;
    }
    return time_column_read(times, value, rows->line, time_us, error);
}

// ---- Rows ----

static bool is_number_or_missing(Text cell) {
    double value = 0;
    return is_missing(cell) || number_scan(cell.bytes, text_end(cell), &value) == text_end(cell);
}

static Status sample_row(Rows *rows, Error *error) {
    for (size_t column = 0; column < strings_count(&rows->columns.names); column++) {
        const Text cell = rows->cells[column];
        if (column == rows->column_has_text.count)
            TRY(ARRAY_PUSH(rows->column_has_text, false, error));
        rows->column_has_text.items[column] |= !is_number_or_missing(cell) && !is_digit(cell.bytes[0]);
    }
    return TRAJDB_OK;
}

static Status read_words(Rows *rows, Point *point, Error *error) {
    TRY(role_value(rows, ROLE_KEYWORDS, &point->keywords, error));
    TRY(role_value(rows, ROLE_TEXT, &point->text, error));
    if (rows->columns.text_is_category && !rows->category_has_words)
        rows->category_has_words = !is_number_or_missing(point->text);
    return rows->count <= ROWS_SAMPLED ? sample_row(rows, error) : TRAJDB_OK;
}

static Status read_id(Rows *rows, Role role, Text *id, Error *error) {
    TRY(role_value(rows, role, id, error));
    const char *option = rows->options->id;
    if (id->length == 0 && !has_role(rows, role) && option && strcmp(option, "none") != 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "it has no property '%s' for --id",
                    excerpt(text_of(option)).string);
    if (id->length == 0 && has_role(rows, role))
        return in_column(rows, role, FAIL(error, TRAJDB_BAD_INPUT, "the id is empty"), error);
    return TRAJDB_OK;
}

static Status take_point(Rows *rows, Point *point, Error *error) {
    TRY(in_column(rows, ROLE_TIME, read_time(rows, &point->time_us, error), error));
    TRY(read_id(rows, ROLE_ID, &point->id, error));
    TRY(read_words(rows, point, error));
    rows->had_points = true;
    return intake_point(rows->intake, point, rows->line, error);
}

// Its date may still be the one that settles the order of day and month.
static Status skip_without_fix(Rows *rows, Error *error) {
    Text time = {0};
    const Status status = time_value(rows, &time, error);
    if (status == TRAJDB_OK)
        time_column_notice(&rows->intake->file.times, time, rows->line);
    else if (status != TRAJDB_BAD_INPUT)
        return status;
    rows->intake->report->rows_without_fix++;
    return TRAJDB_OK;
}

static Status take_shape(Rows *rows, Shape *shape, Text own_id, Error *error) {
    Point point = {.id = own_id};
    if (shape->vertices.count == 0)
        return skip_without_fix(rows, error);
    if (!shape->is_line) {
        point.time_us = shape->vertices.items[0].time_us;
        point.lat = shape->vertices.items[0].lat;
        point.lon = shape->vertices.items[0].lon;
        return take_point(rows, &point, error);
    }
    // A feature may simply have no id. A table's cell is missing one.
    if (rows->is_table || rows->options->id)
        TRY(read_id(rows, ROLE_LINE_ID, &point.id, error));
    else if (own_id.length == 0)
        TRY(role_value(rows, ROLE_LINE_ID, &point.id, error));

    TRY(read_words(rows, &point, error));
    rows->had_lines = true;
    rows->had_unnamed_lines |= point.id.length == 0;
    rows->had_own_ids |= own_id.length > 0 && !rows->options->id;
    return intake_line(rows->intake, shape, &point, rows->line, error);
}

// False for a row that Movebank marks as an outlier.
static bool begin_row(Rows *rows, const Text *cells, uint64_t line) {
    rows->cells = cells;
    rows->line = line;
    rows->count++;
    return !has_role(rows, ROLE_VISIBLE) || !text_is(cell_of(rows, ROLE_VISIBLE, 0), "false");
}

Status rows_take_shape(Rows *rows, const Text *cells, Shape *shape, Text own_id, uint64_t line,
                       Error *error) {
    return begin_row(rows, cells, line) ? take_shape(rows, shape, own_id, error)
                                        : skip_without_fix(rows, error);
}

static Status take_geometry(Rows *rows, Error *error) {
    const Status status = geometry_parse(cell_of(rows, ROLE_GEOMETRY, 0), &rows->shape, error);
    if (status != TRAJDB_OK && rows->shape.vertices.count == MAX_TRACK_POINTS)
        return intake_stop(rows->intake, rows->line, error);
    TRY(in_column(rows, ROLE_GEOMETRY, status, error));
    return take_shape(rows, &rows->shape, text_of(""), error);
}

static Status take_coordinates(Rows *rows, Text lat, Text lon, Error *error) {
    const bool is_one_cell = has_role(rows, ROLE_POSITION);
    if (is_missing(lat) && is_missing(lon))
        return skip_without_fix(rows, error);
    Point point;
    point.time_us = TRAJDB_NO_TIME;
    TRY(in_column(rows, is_one_cell ? ROLE_POSITION : ROLE_LAT, degrees_parse(lat, "ns", &point.lat, error),
                  error));
    if (is_ais_no_fix(point.lat))
        return skip_without_fix(rows, error);
    TRY(in_column(rows, is_one_cell ? ROLE_POSITION : ROLE_LON, degrees_parse(lon, "ew", &point.lon, error),
                  error));
    return take_point(rows, &point, error);
}

void rows_suggest_swap(const Rows *rows) {
    rows->intake->file.swap_remedy = has_role(rows, ROLE_GEOMETRY)   ? " A geometry has the longitude first"
                                     : has_role(rows, ROLE_POSITION) ? " A position has the latitude first"
                                     : rows->options->columns        ? " (--columns)"
                                                                     : " (--lat, --lon)";
}

bool rows_are_units(Rows *rows, const Text *cells, size_t cell_count) {
    rows->cells = cells;
    bool has_digit = false;
    bool has_text = false;
    for (Role role = ROLE_LAT; role <= ROLE_GEOMETRY; role++) {
        if (has_role(rows, role) && rows->columns.roles[role].columns[0] >= cell_count)
            return false;
        const Text cell = has_role(rows, role) ? cell_of(rows, role, 0) : text_of("");
        Text rest = cell;
        const bool is_geometry = text_take_word(&rest, "[") || text_take_word(&rest, "point") ||
                                 memmem(cell.bytes, cell.length, "EMPTY", 5);
        has_digit |= text_has_digit(cell);
        has_text |= !is_missing(cell) && !text_is(cell, "inf") && !text_is(cell, "-inf") &&
                    !(role == ROLE_GEOMETRY && is_geometry);
    }
    return has_text && !has_digit;
}

Status rows_take(Rows *rows, const Text *cells, uint64_t line, Error *error) {
    if (!begin_row(rows, cells, line))
        return skip_without_fix(rows, error);

    if (has_role(rows, ROLE_LAT))
        return take_coordinates(rows, cell_of(rows, ROLE_LAT, 0), cell_of(rows, ROLE_LON, 0), error);
    if (has_role(rows, ROLE_GEOMETRY))
        return take_geometry(rows, error);
    Text lat = {0};
    Text lon = {0};
    TRY(in_column(rows, ROLE_POSITION, position_split(cell_of(rows, ROLE_POSITION, 0), &lat, &lon, error),
                  error));
    return take_coordinates(rows, lat, lon, error);
}

// ---- The whole file ----

// Refuses times that may well mean something other than what they were read as.
static Status check_times(const Rows *rows, Error *error) {
    const FileIntake *file = &rows->intake->file;
    const unsigned spellings = file->times.spellings;
    if (rows->time_of_day_line > 0 && spellings != 0)
        return source_refuse(file->source, rows->time_of_day_line,
                             "the time has no date, though later ones do; add it, or use --time none", error);
    if (times_are_small(spellings))
        TRY(intake_check_small_times(rows->intake, file->first_point, file->source->name, error));
    if (!file->names_points || rows->options->id)
        return TRAJDB_OK;
    const TimeTrend trend = builder_time_trend(&rows->intake->builder, file->first_point);
    if (trend.falls && trend.rises)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s: no id column was found, and the times both rise and fall; name it with --id COLUMN, "
                    "or make the file one trajectory with --id none",
                    file->source->name);
    return TRAJDB_OK;
}

static Status note_if(Rows *rows, bool applies, const char *note, Error *error) {
    return applies ? intake_note(rows->intake, note, error) : TRAJDB_OK;
}

static Status give_notes(Rows *rows, Error *error) {
    Columns *columns = &rows->columns;
    Intake *intake = rows->intake;
    // Only what was read counts as used.
    if (rows->time_of_day_line > 0 || !rows->had_points)
        columns->roles[ROLE_TIME].count = 0;
    if (!rows->had_points)
        columns->roles[ROLE_ID] = rows->had_own_ids ? (RoleColumns){0} : columns->roles[ROLE_LINE_ID];
    columns->roles[ROLE_LINE_ID].count = 0;
    TRY(columns_describe(columns, &rows->note, error));
    TRY(note_if(rows, rows->note.items[0] != '\0', rows->note.items, error));
    TRY(note_if(rows, intake->file.names_points && !rows->options->id,
                rows->had_lines ? "with no id, the points are one trajectory, named after the file"
                                : "with no id column, the file is one trajectory, named after it",
                error));
    TRY(note_if(rows, rows->had_own_ids, "lines have their features' own ids; --id takes a property instead",
                error));
    TRY(note_if(rows, times_are_small(intake->file.times.spellings),
                "the times are small numbers, and were read as seconds since 1970", error));
    TRY(note_if(rows, rows->had_unnamed_lines, "lines with no id are named after the file", error));
    TRY(note_if(rows, columns->time_is_ambiguous && rows->had_points,
                "several columns could be the time, so none was used; choose one with --time", error));
    TRY(note_if(rows, rows->time_of_day_line > 0, "the times have no dates and were ignored", error));
    while (rows->column_has_text.count < strings_count(&columns->names))
        TRY(ARRAY_PUSH(rows->column_has_text, false, error));
    intake->text_candidates.count = 0;
    return columns_list_unused(columns, rows->column_has_text.items, &intake->text_candidates, error);
}

Status rows_finish(Rows *rows, Error *error) {
    Intake *intake = rows->intake;
    TRY(intake_end_file(intake, error));
    if (builder_point_count(&intake->builder) == intake->file.first_point)
        return TRAJDB_OK;
    TRY(check_times(rows, error));
    if (rows->columns.text_is_category && !rows->category_has_words) {
        rows->columns.roles[ROLE_TEXT].count = 0;
        TRY(builder_drop_text(&intake->builder, intake->file.first_point, error));
    }
    return give_notes(rows, error);
}

void rows_free(Rows *rows) {
    columns_free(&rows->columns);
    ARRAY_FREE(rows->shape.vertices);
    for (Role role = 0; role < ROLE_COUNT; role++)
        ARRAY_FREE(rows->joined[role]);
    ARRAY_FREE(rows->note);
    ARRAY_FREE(rows->column_has_text);
}
