#include "ingest/rows/rows.h"

#include "base/number.h"
#include "ingest/cells/geometry.h"
#include "ingest/cells/polyline.h"
#include "ingest/cells/position.h"
#include "ingest/rows/row_attributes.h"
#include "ingest/rows/row_doubts.h"
#include "ingest/rows/row_hints.h"
#include "ingest/rows/row_positions.h"
#include "ingest/rows/row_times.h"
#include "ingest/rows/usual_row.h"

// ---- Cells ----

static inline Text text_cell(Rows *rows, Role role, size_t index) {
    const Text cell = cell_of(rows, role, index);
    if (rows_cell_is_empty(rows, cell)) {
        rows->had_spelled_gaps |= cell.length > 0;
        return text_of("");
    }
    if (spells_empty_cell(cell) && rows->record && has_role(rows, ROLE_LAT))
        rows->had_quoted_gaps |= csv_is_quoted(rows->record, cell_of(rows, ROLE_LAT, 0));
    return rows->record ? without_guard(cell) : cell;
}

// Empty cells are left out, except from an id, where they tell "a/" from "/a".
static Status join_cells(Rows *rows, Role role, Text *value, Error *error) {
    Bytes *joined = &rows->joined[role];
    const bool is_id = role == ROLE_ID || role == ROLE_LINE_ID;
    bool all_empty = true;
    joined->count = 0;
    for (size_t i = 0; i < rows->columns.roles[role].count; i++) {
        const Text cell = text_cell(rows, role, i);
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
    *value = count == 0 ? text_of("") : text_cell(rows, role, 0);
    return TRAJDB_OK;
}

// ---- Rows ----

static bool is_number_or_missing(Text cell) {
    double value = 0;
    return is_missing(cell) || number_scan(cell.bytes, text_end(cell), &value) == text_end(cell);
}

// The point has its id.
static inline Status read_other_cells(Rows *rows, Point *point, Error *error) {
    TRY(role_value(rows, ROLE_KEYWORDS, &point->keywords, error));
    TRY(role_value(rows, ROLE_TEXT, &point->text, error));
    if (rows->columns.text_is_category && !rows->category_has_words)
        rows->category_has_words = !is_number_or_missing(point->text);
    point->kept_row = 0;
    if (rows->columns.kept_count > 0)
        TRY(row_attributes_of_point(rows, &point->kept_row, error));
    return row_is_sampled(rows, rows->count) ? row_hints_sample(rows, point->id, error) : TRAJDB_OK;
}

static Status read_id(Rows *rows, Role role, Text *id, Error *error) {
    TRY(role_value(rows, role, id, error));
    if (id->length > 0)
        return TRAJDB_OK;
    const char *chosen = rows->options->id;
    if (!has_role(rows, role))
        return chosen && option_names_columns(chosen)
                   ? FAIL(error, TRAJDB_BAD_INPUT, "it has no property '%s' for ⟦id⟧",
                          excerpt(text_of(chosen)).string)
                   : TRAJDB_OK;
    const Text cell = cell_of(rows, role, 0);
    if (cell.length > 0)
        error_set(error, TRAJDB_BAD_INPUT,
                  "the id is empty, since %s stands for no value unless it is quoted", excerpt(cell).string);
    else
        error_set(error, TRAJDB_BAD_INPUT, "the id is empty");
    return in_column(rows, role, TRAJDB_BAD_INPUT, error);
}

// A column that only has the name of a sequence, such as a biologist's "order", need not hold numbers.
static Status read_order(Rows *rows, Point *point, Error *error) {
    if (!has_role(rows, ROLE_ORDER))
        return TRAJDB_OK;
    const Text cell = text_trim(cell_of(rows, ROLE_ORDER, 0));
    point->has_order = number_scan(cell.bytes, text_end(cell), &point->order) == text_end(cell);
    rows->had_orders |= point->has_order;
    if (point->has_order || !rows->options->order)
        return TRAJDB_OK;
    return in_column(rows, ROLE_ORDER,
                     FAIL(error, TRAJDB_BAD_INPUT, "'%s' is not a number", excerpt(cell).string), error);
}

static Status take_point(Rows *rows, Point *point, Error *error) {
    TRY(row_time(rows, &point->time_us, error));
    TRY(read_id(rows, ROLE_ID, &point->id, error));
    TRY(read_order(rows, point, error));
    TRY(read_other_cells(rows, point, error));
    if (rows->point_count == 0 || rows->watches.count > 0)
        TRY(row_doubts_watch(rows, error));
    rows->point_count++;
    rows->had_point_ids |= point->id.length > 0;
    return intake_point(rows->intake, point, rows->line, error);
}

static Status skip_without_fix(Rows *rows, Error *error) {
    TRY(row_time_notice(rows, error));
    rows->intake->report->rows_without_fix++;
    return TRAJDB_OK;
}

// GeoPandas and GDAL number the features of each file from 0 or from 1.
static bool is_short_number(Text id) {
    return are_digits(id) && id.length < 10;
}

static Status read_line_id(Rows *rows, Text own_id, Text *id, Error *error) {
    const bool is_chosen = rows->options->id != NULL;
    // A feature may simply have no id. A table's cell is missing one.
    TRY((rows->is_table || is_chosen ? read_id : role_value)(rows, ROLE_LINE_ID, id, error));
    const bool yields = is_short_number(own_id) && id->length > 0 && !rows->columns.line_id_is_an_owner;
    const bool takes_own_id = !is_chosen && own_id.length > 0 && !yields;
    *id = takes_own_id ? own_id : *id;
    rows->had_own_ids |= takes_own_id;
    rows->had_unnamed_lines |= id->length == 0;
    if (is_chosen || !is_short_number(*id) ||
        !(takes_own_id || text_is(column_name(rows, ROLE_LINE_ID, 0), "id")))
        return TRAJDB_OK;
    const uint64_t number = strtoull(excerpt(*id).string, NULL, 10);
    return intake_line_number(rows->intake, *id, number == rows->count || number + 1 == rows->count,
                              rows->line, error);
}

static Status take_shape(Rows *rows, Shape *shape, Text own_id, Error *error) {
    const Vertex *first = shape->vertices.items;
    if (shape->vertices.count == 0 ||
        (!shape->is_line && rows->positions.is_ais && row_position_is_no_fix(rows, first->lat, first->lon)))
        return skip_without_fix(rows, error);
    TRY(row_check_system(rows, error));
    TRY(row_times_of_shape(rows, shape, error));
    Point point = {.time_us = first->time_us, .lat = first->lat, .lon = first->lon};
    if (!shape->is_line)
        return take_point(rows, &point, error);
    TRY(read_line_id(rows, own_id, &point.id, error));
    if (rows->options->order)
        TRY(read_order(rows, &point, error));
    TRY(read_other_cells(rows, &point, error));
    rows->shape_count++;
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
    const Status status = rows->read_shape ? rows->read_shape(rows->shape_reader, &rows->shape, error)
                                           : geometry_parse(cell_of(rows, ROLE_GEOMETRY, 0),
                                                            rows->geometry_rules, &rows->shape, error);
    if (status != TRAJDB_OK && shape_is_full(&rows->shape))
        return intake_stop(rows->intake, rows->line, error);
    TRY(in_column(rows, ROLE_GEOMETRY, status, error));
    return take_shape(rows, &rows->shape, text_of(""), error);
}

static Status take_coordinates(Rows *rows, Text lat, Text lon, Error *error) {
    // The other fields are all read from the row, and clearing them first would slow every row down.
    Point point;
    point.time_us = TRAJDB_NO_TIME;
    point.has_order = false;
    point.order = 0;
    bool has_fix = false;
    TRY(row_position(rows, lat, lon, &point, &has_fix, error));
    return has_fix ? take_point(rows, &point, error) : skip_without_fix(rows, error);
}

static Status read_heading(Rows *rows, Heading heading, Error *error) {
    TRY(row_positions_read_heading(rows, heading, error));
    return row_times_read_heading(rows, heading, error);
}

Status rows_read_header(Rows *rows, Error *error) {
    TRY(row_attributes_read_header(rows, error));
    if (rows->options->crs && !rows->columns.are_attributes) {
        rows->intake->option_uses |= USES_SYSTEM;
        TRY(intake_convert_from(rows->intake, rows->options->crs, error));
    }
    const uint64_t digits = rows->options->polyline_digits;
    Text name = has_role(rows, ROLE_GEOMETRY) ? column_name(rows, ROLE_GEOMETRY, 0) : text_of("");
    rows->geometry_rules = (GeometryRules){digits > 0                            ? (unsigned)digits
                                           : text_take_suffix(&name, "olyline6") ? 6
                                                                                 : USUAL_POLYLINE_DIGITS,
                                           rows->options->crs || rows->intake->file.conversion};
    if (rows->is_table)
        rows->intake->file.swap_remedy = has_role(rows, ROLE_GEOMETRY) ? " A geometry has the longitude first"
                                         : has_role(rows, ROLE_POSITION)
                                             ? " A position has the latitude first"
                                         : rows->options->columns ? " (⟦columns⟧)"
                                                                  : " (⟦lat⟧, ⟦lon⟧)";
    return read_heading(rows, (Heading){NULL, 0}, error);
}

Status rows_read_units(Rows *rows, const Text *cells, size_t cell_count, Error *error) {
    TRY(intake_note(rows->intake, "the first row has no digits in its position, and was taken for units",
                    error));
    return read_heading(rows, (Heading){cells, cell_count}, error);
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
                                 looks_like_a_polyline(cell) || memmem(cell.bytes, cell.length, "EMPTY", 5);
        has_digit |= text_has_digit(cell);
        has_text |= !is_missing(cell) && !text_is(cell, "inf") && !text_is(cell, "-inf") &&
                    !(role == ROLE_GEOMETRY && is_geometry);
    }
    return has_text && !has_digit;
}

static __attribute__((noinline)) Status take_any_row(Rows *rows, const Text *cells, uint64_t line,
                                                     Error *error) {
    if (rows->count % ROWS_SAMPLED == 0)
        usual_rows_plan(rows);
    if (!begin_row(rows, cells, line))
        return skip_without_fix(rows, error);

    if (rows->columns.are_attributes) {
        Text id = {0};
        TRY(read_id(rows, ROLE_ID, &id, error));
        return row_attributes_of_id(rows, id, error);
    }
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

Status rows_take(Rows *rows, const Text *cells, uint64_t line, Error *error) {
    Status status = TRAJDB_OK;
    return rows->usual.is_possible && usual_row_take(rows, cells, line, &status, error)
               ? status
               : take_any_row(rows, cells, line, error);
}

// ---- The whole file ----

static Status require_one_mover(const Rows *rows, Error *error) {
    const FileIntake *file = &rows->intake->file;
    if (!file->names_points || rows->options->id)
        return TRAJDB_OK;
    const TimeTrend trend = builder_time_trend(&rows->intake->builder, file->first_point);
    if (trend.falls && trend.rises)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s: no id column was found, and the times both rise and fall; name it with ⟦id=COLUMN⟧, "
                    "or make the file one trajectory with ⟦id=none⟧",
                    file->source->name);
    return TRAJDB_OK;
}

// A format with fixed columns has options of its own, and uses none of the user's.
static void count_option_uses(const Rows *rows) {
    if (rows->options == rows->intake->options)
        rows->intake->option_uses |= USES_PROPERTIES | USES_ID_COLUMN | USES_KEPT_COLUMNS |
                                     (rows->is_table ? USES_POSITION : 0) |
                                     (has_role(rows, ROLE_GEOMETRY) ? USES_GEOMETRY : 0) |
                                     (has_role(rows, ROLE_HEMISPHERE) ? USES_HEMISPHERE : 0) |
                                     (rows->times.were_read ? USES_TIME_COLUMN | USES_TIME_RULES : 0) |
                                     (rows->times.were_line_starts ? USES_INTERVAL : 0);
}

// Only what was read counts as used.
static void drop_idle_roles(Rows *rows) {
    RoleColumns *roles = rows->columns.roles;
    if (rows->times.time_of_day_line > 0 || !rows->times.were_read)
        roles[ROLE_TIME].count = 0;
    if (rows->point_count == 0)
        roles[ROLE_ID] = rows->had_own_ids ? (RoleColumns){0} : roles[ROLE_LINE_ID];
    else if (!rows->had_point_ids)
        roles[ROLE_ID].count = 0;
    if (!rows->had_orders)
        roles[ROLE_ORDER].count = 0;
    if (!rows->times.used_zone_column)
        roles[ROLE_ZONE].count = 0;
    roles[ROLE_LINE_ID].count = roles[ROLE_SYSTEM].count = 0;
}

static Status note_if(Rows *rows, bool applies, const char *note, Error *error) {
    return applies ? intake_note(rows->intake, note, error) : TRAJDB_OK;
}

static Status give_notes(Rows *rows, Error *error) {
    Columns *columns = &rows->columns;
    Intake *intake = rows->intake;
    TRY(row_times_give_notes(rows, error));
    drop_idle_roles(rows);
    TRY(columns_describe(columns, &rows->note, error));
    TRY(note_if(rows, rows->note.items[0] != '\0', rows->note.items, error));
    TRY(note_if(rows, intake->file.names_points && !rows->options->id,
                rows->shape_count > 0 ? "with no id, the points are one trajectory, named after the file"
                                      : "with no id column, the file is one trajectory, named after it",
                error));
    TRY(note_if(rows, rows->had_own_ids, "lines have their features' own ids; ⟦id⟧ takes a property instead",
                error));
    TRY(note_if(rows, rows->had_unnamed_lines, "lines with no id are named after the file", error));
    TRY(note_if(rows, rows->had_spelled_gaps,
                "cells such as NA and NULL were read as empty; quoted, they stay text", error));
    if (rows->had_quoted_gaps)
        TRY(intake_warn(intake,
                        "cells such as \"NA\" and \"NULL\" were kept as text, since they are quoted like the "
                        "numbers; if they stand for no value, remove them",
                        error));
    return row_hints_finish(rows, error);
}

static Status finish_attributes(Rows *rows, Error *error) {
    if (strings_count(&rows->intake->kept.table.ids) == 0)
        return REFUSE_FILE(rows, error, "%s", "it has no rows");
    rows->intake->option_uses |= USES_KEPT_COLUMNS | (rows->columns.has_named_id ? USES_ID_COLUMN : 0) |
                                 (rows->options->columns ? USES_POSITION : 0);
    TRY(columns_describe(&rows->columns, &rows->note, error));
    return intake_note(rows->intake, rows->note.items, error);
}

Status rows_finish(Rows *rows, Error *error) {
    Intake *intake = rows->intake;
    if (rows->columns.are_attributes)
        return finish_attributes(rows, error);
    TRY(intake_end_file(intake, error));
    if (builder_point_count(&intake->builder) == intake->file.first_point)
        return TRAJDB_OK;
    TRY(row_doubts_finish(rows, error));
    TRY(row_times_check(rows, error));
    TRY(require_one_mover(rows, error));
    TRY(row_positions_finish(rows, error));
    count_option_uses(rows);
    if (rows->columns.text_is_category && !rows->category_has_words) {
        rows->columns.roles[ROLE_TEXT].count = 0;
        TRY(builder_drop_text(&intake->builder, intake->file.first_point, error));
    }
    return give_notes(rows, error);
}

void rows_free(Rows *rows) {
    if (!rows->is_a_piece)
        columns_free(&rows->columns);
    ARRAY_FREE(rows->shape.vertices);
    for (Role role = 0; role < ROLE_COUNT; role++)
        ARRAY_FREE(rows->joined[role]);
    ARRAY_FREE(rows->note);
    row_doubts_free(rows);
    row_hints_free(&rows->hints);
}
