// RFC 4180 records, with any separator and any line ending. Padding round a cell is dropped.
#pragma once

#include "ingest/source/source.h"

typedef enum CsvShape {
    CSV_WHOLE,
    CSV_TEXT_AFTER_QUOTE, // whole, but something follows a cell's closing quote
    CSV_CUT_SHORT,        // the bytes ended before the record did, and more may follow
    CSV_UNCLOSED_QUOTE,
    CSV_TOO_MANY_COLUMNS,
} CsvShape;

// A zeroed record is empty and valid. Its cells live until it is parsed again or the bytes move.
typedef struct CsvRecord {
    CsvShape shape;
    bool is_cut_in_quote; // for CSV_CUT_SHORT
    bool has_line_in_a_cell;
    ARRAY(Text) cells;
    Text raw;          // with the line ending
    size_t line_count; // line endings in `raw`
    Bytes unescaped;
} CsvRecord;

// Parses the record at the start of `bytes`. `is_final` says that no bytes follow them.
Status csv_parse(CsvRecord *record, Text bytes, bool is_final, char separator, Error *error);

// For one of the record's cells. Those that are not in `raw` have had their doubled quotes halved.
static inline bool csv_is_quoted(const CsvRecord *record, Text cell) {
    const size_t offset = (uintptr_t)cell.bytes - (uintptr_t)record->raw.bytes;
    return offset > record->raw.length || (offset > 0 && cell.bytes[-1] == '"');
}

// Consumes the next record, whose `raw` is empty at the end of the input, and where a packed file is cut
// short. Its shape is CSV_WHOLE or CSV_TEXT_AFTER_QUOTE. `line` is its number, for messages.
Status csv_read(CsvRecord *record, Source *source, char separator, uint64_t line, Error *error);

void csv_free(CsvRecord *record);
