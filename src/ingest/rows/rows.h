// Turns rows of cells into points and lines, by the roles of their columns. Tables and GeoJSON share it.
// row_times.c and row_positions.c read those two roles, and row_doubts.c watches the columns that have none.
#pragma once

#include "ingest/cells/geometry.h"
#include "ingest/cells/missing.h"
#include "ingest/intake.h"
#include "ingest/readers/csv.h"
#include "ingest/rows/columns.h"

// At least so many rows are looked at to tell what an ignored column holds.
enum { ROWS_SAMPLED = 100 };

typedef struct RowTimes {
    TimeRules rules;           // the options', with what the header adds
    ZoneKind header_zone;      // ZONE_KNOWN under --timezone
    Excerpt header;            // that gave the zone
    uint64_t time_of_day_line; // the first with a time but no date, or 0
    bool were_read, lacked_a_zone, used_zone_column, came_from_measures, were_line_starts;
} RowTimes;

enum { LATITUDE, LONGITUDE, AXES };

// How a coordinate is written, and what its values have been like.
typedef struct Axis {
    double degrees_per_unit; // 0 for degrees
    bool is_reversed;        // the header says south or west
    bool had_positive, had_negative, had_fraction;
    bool had_negative_side; // a hemisphere column said south or west
    bool lacked_a_side;     // of a positive value
} Axis;

typedef struct RowPositions {
    Axis axes[AXES];
    bool has_seen_a_row;
    bool is_ais;
    bool had_longitude_181, had_other_longitude_past_180;
} RowPositions;

// An ignored column that may turn out to matter.
typedef struct Watch {
    uint32_t column;
    unsigned doubts; // that its cells have not yet ruled out
    uint64_t cells;  // that were not empty
    bool changes_a_row;
    HashIndex values;
} Watch;

typedef struct ColumnSample {
    bool has_values, has_text;
    uint32_t repeats; // values after a trajectory's first
    uint32_t changes; // the repeats that differ from the value before
} ColumnSample;

typedef struct RowHints {
    ARRAY(ColumnSample) columns;
    HashIndex index; // of each pair of an id and a column
    U32s last_values;
} RowHints;

// The columns of a usual row, each NO_NUMBER if there is none; see usual_row.h.
typedef struct UsualRow {
    bool is_possible;
    uint32_t id, lat, lon, time, keywords, text, visible;
} UsualRow;

// A coordinate or a time that a typed table holds as a number. In a usual row it need not be spelled.
typedef struct TypedCell {
    bool is_typed;
    bool has_zone;
    double real;
    int64_t time_us;
} TypedCell;

// Set the first four, fill `columns`, call rows_read_header, and zero the rest.
typedef struct Rows {
    Intake *intake;
    const trajdb_ingest_options *options;
    bool is_table;
    const CsvRecord *record; // that the cells are from, if they are a file's and have CSV's conventions
    Columns columns;

    char separator;                // of the record
    const bool *cells_are_numbers; // where there is no record, as the format marks each cell

    // These are for a typed table, and are otherwise NULL.
    const bool *cells_are_local_times;
    const TypedCell *typed_cells;
    Status (*read_shape)(void *reader, Shape *shape,
                         Error *error); // of the row in hand, in place of its cell
    void *shape_reader;

    // These are a piece of a table, and borrow its columns. The first rows have been seen already.
    bool is_a_piece;

    const Text *cells;
    uint64_t line;
    uint64_t count;
    uint64_t point_count, shape_count; // the rows that were a point, and those that were a whole line
    Shape shape;
    Bytes joined[ROLE_COUNT];
    Bytes note;
    RowTimes times;
    RowPositions positions;
    ARRAY(Watch) watches;
    GeometryRules geometry_rules;
    RowHints hints;
    UsualRow usual;
    bool had_unnamed_lines, had_own_ids, had_point_ids, had_orders, category_has_words;
    bool had_spelled_gaps; // such as NA
    bool had_quoted_gaps;  // such as "NA", in a row whose numbers are quoted too
} Rows;

// Takes in what the columns' names say of units and zones. Call it whenever the roles have changed.
Status rows_read_header(Rows *rows, Error *error);

// Whether a first row, which may be short, gives units.
bool rows_are_units(Rows *rows, const Text *cells, size_t cell_count);

// Takes in what such a row says.
Status rows_read_units(Rows *rows, const Text *cells, size_t cell_count, Error *error);

// Whether the cell holds no text: it is empty, or is a file's unquoted NA or the like.
static inline bool rows_cell_is_empty(const Rows *rows, Text cell) {
    return cell.length == 0 ||
           (spells_empty_cell(cell) && rows->record && !csv_is_quoted(rows->record, cell));
}

// Both take a cell for each column. Pass a failure to intake_bad_row.
Status rows_take(Rows *rows, const Text *cells, uint64_t line, Error *error);

// For a row whose position is not in its cells. A line may take `own_id`, which may be empty. It changes the
// shape.
Status rows_take_shape(Rows *rows, const Text *cells, Shape *shape, Text own_id, uint64_t line, Error *error);

// Ends the file: refuses what only all its rows together show to be doubtful, and says what was read.
Status rows_finish(Rows *rows, Error *error);

void rows_free(Rows *rows);
