// What the commands that read a database share.
#pragma once

#include "cli/output.h"

// Writes a result from the open database.
typedef trajdb_status (*Report)(trajdb *db, const Request *request, Output *output, trajdb_error *error);

// Opens the database and the output, runs `report`, closes both and returns the exit status.
int run_report(const Request *request, const Field *fields, size_t field_count, Report report);

// The same, with `usual` as for output_open.
int run_report_as(const Request *request, const Format *usual, const Field *fields, size_t field_count,
                  Report report);

trajdb_selection selection_of(const Request *request);

// Prints --stats after a query that succeeded. Returns `status`.
trajdb_status finish_query(const Request *request, trajdb_status status, const trajdb_query_stats *stats);
