// Finds where a table starts, what separates its cells and what its columns are.
#pragma once

#include "ingest/readers/csv.h"
#include "ingest/rows/columns.h"

typedef struct TableLayout {
    uint64_t first_line; // the number of the next line of the source
    Text preamble;       // the header and all above it, until the source is read again
    char separator;
    bool has_no_header; // after a failure
} TableLayout;

// Consumes the source up to its first row, and fills the zeroed `columns`. `record` is scratch.
Status header_read(Source *source, const trajdb_ingest_options *options, CsvRecord *record,
                   TableLayout *layout, Columns *columns, Error *error);
