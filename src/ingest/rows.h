// Turns rows of cells into points and lines, by the roles of their columns. Tables and GeoJSON share it.
#pragma once

#include "ingest/columns.h"
#include "ingest/intake.h"

// After so many rows, which tell whether an ignored column holds text, its cells are not looked at.
enum { ROWS_SAMPLED = 100 };

// Set the first four, fill `columns`, and zero the rest.
typedef struct Rows {
    Intake *intake;
    const trajdb_ingest_options *options;
    bool is_table;
    bool has_guards; // a spreadsheet's, against formulas
    Columns columns;

    const Text *cells;
    uint64_t line;
    uint64_t count;
    Shape shape;
    Bytes joined[ROLE_COUNT];
    Bytes note;
    ARRAY(bool) column_has_text;
    bool had_points, had_lines, had_unnamed_lines, had_own_ids, category_has_words;
    uint64_t time_of_day_line; // the first with a time but no date, or 0
} Rows;

// Gives the intake the remedy for swapped coordinates that suits the columns.
void rows_suggest_swap(const Rows *rows);

// Whether a first row, which may be short, gives units.
bool rows_are_units(Rows *rows, const Text *cells, size_t cell_count);

// Both take a cell for each column. Pass a failure to intake_bad_row.
Status rows_take(Rows *rows, const Text *cells, uint64_t line, Error *error);

// For a row whose position is not in its cells. A line takes `own_id`, if that is not empty and no option
// names a column. It changes the shape.
Status rows_take_shape(Rows *rows, const Text *cells, Shape *shape, Text own_id, uint64_t line, Error *error);

// Ends the file: refuses what only all its rows together show to be doubtful, and says what was read.
Status rows_finish(Rows *rows, Error *error);

void rows_free(Rows *rows);
