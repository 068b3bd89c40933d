// Most rows of most tables need none of the care that rows_take has for odd cells. Once the first rows have
// settled the columns, such a *usual* row is taken in here, in a third of the time and with the same result.
#pragma once

#include "ingest/rows/rows.h"

// Sets `rows->usual`, by whether the table is of a kind that can have usual rows.
void usual_rows_plan(Rows *rows);

// Takes the row in if it is usual, and then sets `*status` as rows_take would. Otherwise it returns false,
// and has done nothing.
bool usual_row_take(Rows *rows, const Text *cells, uint64_t line, Status *status, Error *error);
