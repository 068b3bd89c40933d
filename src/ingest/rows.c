#include "ingest/rows.h"

#include <inttypes.h>

#include "base/number.h"
#include "ingest/position.h"

// Rows looked at to tell which ignored columns hold text.
enum { ROWS_SAMPLED = 100 };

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
        rows->is_table && quotes > 0 && quotes < cell.length && strchr("=+-@\t\r", cell.bytes[quotes]);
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

// A date and a time of day need both cells. Beside a date column, the time column may also be a whole time.
static Status time_value(Rows *rows, Text *value, Error *error) {
    TRY(role_value(rows, ROLE_TIME, value, error));
    if (rows->columns.roles[ROLE_TIME].count == 2) {
        const Text second = text_trim(cell_of(rows, ROLE_TIME, 1));
        if (is_missing(second) || (!rows->intake->file.times.format && has_date_and_clock(second)))
            *value = second;
    }
    *value = text_trim(*value);
    return TRAJDB_OK;
}

static Status read_time(Rows *rows, int64_t *time_us, Error *error) {
    TimeColumn *times = &rows->intake->file.times;
    Text value = {0};
    TRY(time_value(rows, &value, error));
    *time_us = TRAJDB_NO_TIME;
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
    TRY(time_value(rows, &time, error));
    time_column_notice(&rows->intake->file.times, time, rows->line);
    rows->intake->report->rows_without_fix++;
    return TRAJDB_OK;
}

static Status take_shape(Rows *rows, Shape *shape, Text own_id, Error *error) {
    Point point = {.id = own_id};
    if (shape->vertices.count == 0)
        return skip_without_fix(rows, error);
    if (!shape->is_line) {
        point.lat = shape->vertices.items[0].lat;
        point.lon = shape->vertices.items[0].lon;
        return take_point(rows, &point, error);
    }
    // A feature may simply have no id. A table's cell is missing one.
    if (rows->is_table || rows->options->id)
        TRY(read_id(rows, ROLE_LINE_ID, &point.id, error));
    else if (own_id.length == 0)
        TRY(role_value(rows, ROLE_LINE_ID, &point.id, error));
    if (!rows->is_table && rows->options->id && point.id.length == 0 &&
        strcmp(rows->options->id, "none") != 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "it has no property '%s' for --id",
                    excerpt(text_of(rows->options->id)).string);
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
    TRY(in_column(rows, is_one_cell ? ROLE_POSITION : ROLE_LAT, degrees_parse(lat, "ns", &point.lat, error),
                  error));
    if (is_ais_no_fix(point.lat))
        return skip_without_fix(rows, error);
    TRY(in_column(rows, is_one_cell ? ROLE_POSITION : ROLE_LON, degrees_parse(lon, "ew", &point.lon, error),
                  error));
    return take_point(rows, &point, error);
}

static bool is_units_row(const Rows *rows) {
    bool has_digit = false;
    bool has_text = false;
    for (Role role = ROLE_LAT; role <= ROLE_GEOMETRY; role++) {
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
    if (rows->count == 1 && is_units_row(rows))
        return intake_note(rows->intake,
                           "the first row has no digits in its position, and was taken for units", error);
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
    const bool are_small = (spellings & TIME_SMALL_NUMBER) &&
                           !(spellings & ~(unsigned)(TIME_SMALL_NUMBER | TIME_NUMBER_LIKE_DATE));
    const bool lacks_an_id = file->names_points && !rows->options->id;
    if (!are_small && !lacks_an_id)
        return TRAJDB_OK;
    const TimeTrend trend = builder_time_trend(&rows->intake->builder, file->first_point);
    if (trend.falls && are_small)
        return FAIL(
            error, TRAJDB_BAD_INPUT,
            "%s: the times are small numbers that would reorder a trajectory, and may be minutes of "
            "the day; keep the file's order with --time none, or sort by them with --time-format unix",
            file->source->name);
    if (trend.falls && trend.rises && lacks_an_id)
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
