// Results: rows of cells, in one of the formats, to standard output or to a file.
#pragma once

#include "cli/cli.h"
#include "map/page.h"

enum { MAX_FIELDS = TRAJDB_MOST_COLUMNS };

// The commands that draw maps.
enum {
    DRAWING = TRAJDB_CALL_TOPK | TRAJDB_CALL_COMPARE | TRAJDB_CALL_PASSES | TRAJDB_CALL_MEET |
              TRAJDB_CALL_SEARCH | TRAJDB_CALL_CLUSTER | TRAJDB_CALL_OUTLIERS | TRAJDB_CALL_CLASSIFY |
              TRAJDB_CALL_EXPORT
};

typedef enum FieldKind {
    FIELD_TEXT,     // the users' own, which must stay text
    FIELD_OPTIONAL, // text that JSON has as null when it is empty
    FIELD_LITERAL,  // a number or a boolean; null when it is empty
    // An attribute is one of these two, and may be the other in the next row.
    FIELD_TEXT_VALUE,   // text that must not pass for a number
    FIELD_NUMBER_VALUE, // null when it is empty
} FieldKind;

static inline bool is_users_text(FieldKind kind) {
    return kind == FIELD_TEXT || kind == FIELD_TEXT_VALUE;
}

static inline bool is_literal(FieldKind kind) {
    return kind == FIELD_LITERAL || kind == FIELD_NUMBER_VALUE;
}

typedef struct Field {
    const char *name;
    FieldKind kind;
} Field;

typedef struct Record {
    const Field *fields;
    const char *const *cells;
    size_t count;
} Record;

typedef struct Output Output;

// Formats write without checking; the stream's error flag is read after each row.
typedef struct Format {
    const char *name;
    const char *extension; // that chooses it for -o
    // A format has rows, or is a map and has features. The first also writes what comes before it.
    void (*row)(Output *output, const char *const *cells);
    void (*feature)(Output *output, Record properties, const trajdb_trajectory *shape);
    void (*finish)(Output *output);
} Format;

extern const Format FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_GEOJSON, FORMAT_HTML;

struct Output {
    const Format *format;
    const Field *fields;
    size_t field_count;
    bool is_one_record; // a JSON object, and a table with a line for each field

    // What the rows belong to, if its count is not 0: a table has it above them, JSON round them, and CSV at
    // the start of each. Its fields and cells are read only while a row is written.
    Record heading;
    const char *rows_name; // in JSON

    FILE *file;
    bool is_terminal;
    const char *name;
    char *temporary_path, *final_path;
    uint64_t row_count;
    int failure; // the first errno

    WordList held_cells; // of a table whose widths are not fixed
    size_t widths[MAX_FIELDS];
    void *drawn_ids; // a tsearch tree of the trajectories whose points a page already has

    // What a page is told at its end. Each may be NULL or empty.
    const char *colour, *tiles;
    MeasureJson measure;
};

// These three return 0, or an exit status after printing the error.

// `usual` is the format if neither --format nor -o names one; NULL for a table on a terminal, else CSV.
// Set `fields` and `field_count` before the first row.
int output_open(Output *output, const Request *request, const Format *usual);

// For a caller that writes to `file` itself. A NULL `path` is standard output.
int output_open_plain(Output *output, const Request *request, const char *path);

// `status` is the command's so far. Only if it is 0 does the output end properly, and -o replace its file.
int output_close(Output *output, int status);

// NULL for an unknown name.
const Format *format_named(const char *name);

// These return what a library callback should: not 0 once the output has failed, or after Ctrl-C.
int output_should_stop(Output *output);
int output_row(Output *output, const char *const *cells);
// The first property is its role, as docs/maps.md lists them. A shape with no id has only positions.
int output_feature(Output *output, Record properties, const trajdb_trajectory *shape);

static inline bool output_is_map(const Output *output) {
    return output->format->feature != NULL;
}

void write_csv_text(const Output *output, const char *text);

// A number as a cell, which is empty for NaN. `number_cell(...).text` lives to the end of the statement.
typedef struct NumberCell {
    char text[TRAJDB_VALUE_TEXT_SIZE];
} NumberCell;

NumberCell count_cell(uint64_t count);
NumberCell index_cell(int64_t index); // empty if it is negative
NumberCell number_cell(double value);
NumberCell integer_cell(int64_t value);
NumberCell real_cell(double value); // which reads back as a real number, as 60.0 does
NumberCell fixed_cell(double value, int decimals);
NumberCell score_cell(double score);
// With `digits` significant ones; empty if it is not finite.
NumberCell rounded_cell(double value, int digits);
NumberCell time_cell(int64_t time_us);
