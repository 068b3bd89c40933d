// What the sheets of an Excel workbook share: their list, their strings, and the styles that make a number a
// date. The format is ECMA-376's SpreadsheetML. GDAL reads it too, but drops the time of day under many
// styles, and ignores the calendar that starts in 1904.
#pragma once

#include "base/string_list.h"
#include "ingest/source/zip.h"

// An archive that has this is a workbook.
#define WORKBOOK_MEMBER "xl/workbook.xml"

// Bits, for what a style shows of a number.
enum { SHOWS_A_DATE = 1, SHOWS_A_TIME = 2 };

// The text of a cell, which may come in several runs. Zeroed, it is empty.
typedef struct RichText {
    Bytes bytes;
    bool is_in_a_reading; // which spells Japanese phonetically, and is no part of the text
} RichText;

// For each element that opens or closes inside a string.
void rich_text_open(RichText *rich, const char *name);
Status rich_text_close(RichText *rich, const char *name, Text text, Error *error);

// Zeroed, it may be freed.
typedef struct Book {
    Zip *zip;
    bool starts_in_1904;
    StringList sheet_names, sheet_members; // only of the sheets that have cells
    StringList strings;
    Bytes styles;
} Book;

Status book_open(Book *book, Source *source, Error *error);

void book_free(Book *book);
