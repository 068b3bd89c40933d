// How programs spell a value that is missing, a row that is no data, and text that is no formula.
#pragma once

#include "base/text.h"

// As R, pandas, spreadsheets and databases write an empty cell. Case matters, since Nan and Na are names.
static inline bool spells_empty_cell(Text cell) {
    static const char SPELLINGS[][5] = {"NA",  "N/A", "n/a",  "#N/A", "<NA>", "NaN",
                                        "nan", "NaT", "None", "NULL", "null", "\\N"};
    if (cell.length < 2 || cell.length > 4 || (ascii_lower(cell.bytes[0]) != 'n' && cell.bytes[1] != 'N'))
        return false;
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        if (text_equal(cell, text_of(SPELLINGS[i])))
            return true;
    return false;
}

// As a spreadsheet labels the row that sums up the rows above it.
static inline bool spells_summary_row(Text cell) {
    return cell.length >= 3 && cell.length <= 11 && ascii_lower(cell.bytes[0]) >= 'a' &&
           !is_digit(cell.bytes[2]) &&
           (text_is_among(cell, "total totals total: subtotal sum average summe gesamt") ||
            text_is(cell, "grand total"));
}

// For a cell that should hold a number or a time, where case and quotes cannot matter.
static inline bool is_missing(Text cell) {
    return cell.length == 0 || (cell.length <= 4 && !is_digit(cell.bytes[0]) &&
                                (spells_empty_cell(cell) || text_is_among(cell, "na n/a nan null")));
}

// MySQL writes a date of zeros.
static inline bool is_missing_time(Text cell) {
    return is_missing(cell) || (cell.bytes[0] == '0' && text_take_prefix(&cell, "0000-00-00"));
}

// Takes off the quote that export puts before what a spreadsheet would run.
static inline Text without_guard(Text cell) {
    size_t quotes = 0;
    while (quotes < cell.length && cell.bytes[quotes] == '\'')
        quotes++;
    const bool is_guarded = quotes > 0 && quotes < cell.length && strchr("=+-@\t\r", cell.bytes[quotes]);
    return is_guarded ? (Text){cell.bytes + 1, cell.length - 1} : cell;
}
