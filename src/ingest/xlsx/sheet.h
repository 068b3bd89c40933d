// A sheet of a workbook as the text of a CSV file, so that it means what the sheet would if it were saved as
// CSV. But its numbers have all their digits, and its dates are in ISO 8601.
#pragma once

#include "ingest/xlsx/book.h"
#include "ingest/xlsx/member.h"

// What stands for a formula whose result the workbook lacks.
#define UNCALCULATED "#UNCALCULATED"

typedef struct Sheet {
    Source source; // of the CSV, whose lines are the sheet's rows
    bool has_uncalculated_cells;

    const Book *book;
    BookMember member;
    Bytes text;
    size_t given;         // of the text
    uint64_t row, column; // at which the text ends, counted from 1

    // The cell in hand.
    Excerpt type;
    uint64_t cell_column;
    size_t style;
    bool has_a_formula;
    RichText value;
} Sheet;

// It must not move after this. Follow with sheet_close, after a failure too.
Status sheet_open(Sheet *sheet, const Book *book, size_t number, Error *error);

void sheet_close(Sheet *sheet);
