#include "ingest/rows/usual_row.h"

#include <math.h>

#include "base/number.h"
#include "ingest/rows/row_attributes.h"
#include "ingest/rows/row_cells.h"
#include "ingest/rows/row_doubts.h"
#include "ingest/rows/row_hints.h"

static uint32_t column_of(const Rows *rows, Role role) {
    return has_role(rows, role) ? rows->columns.roles[role].columns[0] : NO_NUMBER;
}

static bool is_in_degrees(const Axis *axis) {
    return axis->degrees_per_unit == 0 && !axis->is_reversed;
}

void usual_rows_plan(Rows *rows) {
    const FileIntake *file = &rows->intake->file;
    bool is_possible =
        has_role(rows, ROLE_LAT) && !file->conversion &&
        (rows->is_a_piece || rows->point_count >= ROWS_SAMPLED) && !row_is_sampled(rows, rows->count + 1) &&
        (has_role(rows, ROLE_ID) || file->names_points) && is_in_degrees(&rows->positions.axes[LATITUDE]) &&
        is_in_degrees(&rows->positions.axes[LONGITUDE]) && rows->times.header_zone <= ZONE_KNOWN &&
        !row_doubts_need_positions(rows) && (!rows->columns.text_is_category || rows->category_has_words);
    for (Role role = 0; role < ROLE_COUNT; role++)
        is_possible &= rows->columns.roles[role].count <= (role <= ROLE_VISIBLE);
    rows->usual = (UsualRow){is_possible,
                             column_of(rows, ROLE_ID),
                             column_of(rows, ROLE_LAT),
                             column_of(rows, ROLE_LON),
                             column_of(rows, ROLE_TIME),
                             column_of(rows, ROLE_KEYWORDS),
                             column_of(rows, ROLE_TEXT),
                             column_of(rows, ROLE_VISIBLE)};
}

static inline bool read_degrees(const Rows *rows, const Text *cells, uint32_t column, double most,
                                double *degrees) {
    const Text cell = cells[column];
    if (is_typed(rows, column))
        *degrees = rows->typed_cells[column].real;
    else if (!number_scan_coordinate(cell.bytes, cell.length, degrees) &&
             number_scan(cell.bytes, text_end(cell), degrees) != text_end(cell))
        return false;
    return fabs(*degrees) <= most && *degrees != 0;
}

// The text is left as it is if there is no such column.
static inline bool read_text(const Text *cells, uint32_t column, size_t longest, Text *text) {
    if (column == NO_NUMBER)
        return true;
    *text = cells[column];
    return text->length == 0 ||
           (text->length <= longest && text->bytes[0] != '\'' && !spells_empty_cell(*text));
}

// It comes last, since the column remembers what it has read.
static inline bool read_time(Rows *rows, const Text *cells, int64_t *time_us) {
    const uint32_t number = rows->usual.time;
    TimeColumn *column = &rows->intake->file.times;
    if (number == NO_NUMBER)
        return true;
    if (!is_typed(rows, number))
        return time_column_read_usual(column, &rows->times.rules, cells[number], time_us);
    Error ignored; // rows_take will meet it again
    *time_us = rows->typed_cells[number].time_us;
    return time_column_take(column, &rows->times.rules, rows->typed_cells[number].has_zone, time_us,
                            &ignored) == TRAJDB_OK;
}

static Status look_at_other_cells(Rows *rows, const Text *cells, uint64_t line, uint32_t *kept_row,
                                  Error *error) {
    rows->cells = cells;
    rows->line = line;
    if (rows->columns.kept_count > 0)
        TRY(row_attributes_of_point(rows, kept_row, error));
    return rows->watches.count > 0 ? row_doubts_watch(rows, error) : TRAJDB_OK;
}

bool usual_row_take(Rows *rows, const Text *cells, uint64_t line, Status *status, Error *error) {
    const UsualRow *usual = &rows->usual;
    Intake *intake = rows->intake;
    Text id = intake->file.name;
    Text keywords = text_of("");
    Text text = text_of("");
    double lat = 0;
    double lon = 0;
    int64_t time_us = TRAJDB_NO_TIME;
    if (!read_degrees(rows, cells, usual->lat, 90, &lat) ||
        !read_degrees(rows, cells, usual->lon, 180, &lon) ||
        !read_text(cells, usual->id, MAX_ID_BYTES, &id) || id.length == 0 ||
        !read_text(cells, usual->keywords, MAX_LABEL_BYTES / 2, &keywords) ||
        !read_text(cells, usual->text, MAX_LABEL_BYTES / 2, &text) ||
        (usual->visible != NO_NUMBER && text_is(cells[usual->visible], "false")) ||
        !read_time(rows, cells, &time_us))
        return false;
    rows->count++;
    uint32_t kept_row = 0;
    *status = rows->columns.kept_count + rows->watches.count > 0
                  ? look_at_other_cells(rows, cells, line, &kept_row, error)
                  : TRAJDB_OK;
    if (*status != TRAJDB_OK)
        return true;
    rows->point_count++;
    const Point point = {.id = id,
                         .time_us = time_us,
                         .lat = lat,
                         .lon = lon,
                         .keywords = keywords,
                         .text = text,
                         .kept_row = kept_row};
    *status = relay_add(&intake->relay, &point, line, true, error);
    intake->has_failed |= *status != TRAJDB_OK;
    return true;
}
