// What the commands that write one of the library's results share.
#pragma once

#include "cli/output.h"

// A result on its way to the output. `rows` writes each row that it is given.
typedef struct Report {
    Output output;
    trajdb_rows rows;
    Field fields[MAX_FIELDS];
} Report;

// Opens the output, with `usual` as for output_open. Close the output afterwards, after a failure too.
int report_open(Report *report, const Request *request, trajdb_result result, const Format *usual);

// Makes a call on the open database, and gives its result to the report.
typedef trajdb_status (*ReportWork)(trajdb *db, const Request *request, Report *report, trajdb_error *error);

// Opens the output and the database, does the work, closes both, and returns the exit status. By the time of
// the work, the options of topk and compare have any measure that is the stored default.
int run_report(const Request *request, trajdb_result result, const Format *usual, ReportWork work);

// The cells of a row as the text that is printed.
typedef struct RowText {
    const char *cells[MAX_FIELDS];
    NumberCell numbers[MAX_FIELDS];
} RowText;

// It gives each attribute's field the kind of its value.
void spell_row(Report *report, const trajdb_cell *cells, RowText *text);

// As output_feature, with a further property for each of the report's attributes.
int draw_with_attributes(Report *report, Record properties, const trajdb_datum *attributes,
                         const trajdb_trajectory *shape);

// Draws one of the report's rows as a feature with this role. The row's cells are its other properties.
int draw_row(Report *report, const char *role, const trajdb_cell *cells, const trajdb_trajectory *shape);

// Writes a result that has one trajectory for each row. On a map, it draws each row as that trajectory.
typedef struct RowWriter {
    Report *report;
    const char *role;
    const trajdb_trajectory *shape;
    trajdb_rows rows;
} RowWriter;

// On a map, this also asks for the points in the request's options.
void row_writer_start(RowWriter *writer, Report *report, const Request *request, const char *role);

// Returns the rows to which the row of this trajectory goes.
trajdb_rows *row_writer_for(RowWriter *writer, const trajdb_trajectory *shape);

// Draws a whole trajectory, with only its role and its id.
int draw_trajectory(Report *report, const char *role, const trajdb_trajectory *trajectory);

// The --query-file paths, with the options that say how to read them.
trajdb_queries query_files_of(const Request *request);

// The same, with the ids of --query and --queries.
trajdb_queries queries_of(const Request *request);

// Tells whether a result says which direction gave each score.
bool shows_direction(const Request *request);

// Prints --stats after a query that succeeded. Returns `status`.
trajdb_status finish_query(const Request *request, trajdb_status status, const trajdb_query_stats *stats);

// The same for a command that draws maps, whose page then names the measure and its parameters.
trajdb_status finish_report(Report *report, const Request *request, trajdb_status status,
                            const trajdb_query_stats *stats);
