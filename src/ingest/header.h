// Finds where a table starts, what separates its cells and what its columns are.
#pragma once

#include "ingest/columns.h"
#include "ingest/csv.h"

typedef struct TableLayout {
    char separator;
    uint64_t first_line; // the number of the line after the header
    Columns columns;
} TableLayout;

// Fills the zeroed `layout` and consumes the source up to its first row. `record` is scratch.
Status header_read(Source *source, const trajdb_ingest_options *options, CsvRecord *record,
                   TableLayout *layout, Error *error);

// Fails unless `text`, which starts on `line`, is UTF-8 with no NUL.
Status require_utf8(const Source *source, Text text, uint64_t line, Error *error);
