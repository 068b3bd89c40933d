// Tells a cell that has several lines from two stray quotes, as in "Best coffee and, rows later, pizza 12".
#pragma once

#include "ingest/readers/csv.h"
#include "ingest/rows/columns.h"

// For a record with a line ending in a cell. True if, with quotes ignored, its first line has a row's cells
// and a later line has a position too. A second quoted cell, or a doubled quote, shows a writer that knows
// how to quote, and makes it false.
bool quotes_swallow_rows(const CsvRecord *record, char separator, const Columns *columns);
