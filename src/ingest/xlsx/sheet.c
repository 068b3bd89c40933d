#include "ingest/xlsx/sheet.h"

#include <math.h>

#include "base/calendar.h"
#include "base/number.h"

enum { MOST_ROWS = 1 << 20, MOST_COLUMNS = 1 << 14 };

// A few bytes can ask for a long string or for many empty cells, so the text counts as unpacked too.
static Status write_text(Sheet *sheet, Text text, Error *error) {
    TRY(source_spend(&sheet->member.source, text.length, error));
    return bytes_append(&sheet->text, text.bytes, text.length, error);
}

static Status write_cell(Sheet *sheet, Text cell, Error *error) {
    if (cell.length == 0)
        return TRAJDB_OK;
    if (sheet->cell_column > MOST_COLUMNS)
        return source_refuse(&sheet->source, sheet->row,
                             "the workbook is damaged, and has a cell beyond the last column", error);
    for (; sheet->column < sheet->cell_column; sheet->column++)
        TRY(write_text(sheet, text_of(","), error));
    bool needs_quotes = false;
    for (size_t i = 0; i < cell.length; i++)
        needs_quotes |=
            cell.bytes[i] == ',' || cell.bytes[i] == '"' || cell.bytes[i] == '\n' || cell.bytes[i] == '\r';
    if (!needs_quotes)
        return write_text(sheet, cell, error);
    // A quote before each part, and another after it, doubles the quotes between the parts.
    for (Text part; text_take_field(&cell, '"', &part);) {
        TRY(write_text(sheet, text_of("\""), error));
        TRY(write_text(sheet, part, error));
        TRY(write_text(sheet, text_of("\""), error));
    }
    return TRAJDB_OK;
}

// The calendar of 1900 has a 29 February that never was, so its days before that count from a day later.
static Text spell_days(const Sheet *sheet, double days, int shown, char *text) {
    enum { DAYS_TO_1970 = 25569, DAYS_FROM_1904_TO_1970 = 24107, DATE_LENGTH = 10 };
    const int64_t epoch = sheet->book->starts_in_1904 ? DAYS_FROM_1904_TO_1970 : DAYS_TO_1970 - (days < 60);
    const int64_t us = llrint(days * 86400e3) * 1000;
    time_format(us - epoch * DAY_US, text);
    const Text whole = {text, strlen(text) - 1};
    if (us < DAY_US && !(shown & SHOWS_A_DATE))
        return text_between(text + DATE_LENGTH + 1, text_end(whole));
    return us % DAY_US == 0 && !(shown & SHOWS_A_TIME) ? (Text){text, DATE_LENGTH} : whole;
}

// Excel writes 17 digits, as in 70.099999999999994, where the user has typed 70.1.
static Text spell_number(const Sheet *sheet, Text written, char *text) {
    enum { LAST_DAY = 2950000 };
    const Bytes *styles = &sheet->book->styles;
    const int shown = sheet->style < styles->count ? styles->items[sheet->style] : 0;
    double value = 0;
    if (number_scan(written.bytes, text_end(written), &value) != text_end(written) || !isfinite(value))
        return written;
    if (shown != 0 && value >= 0 && value < LAST_DAY)
        return spell_days(sheet, value, shown, text);
    if (are_digits(written))
        return written;
    number_format(value, text, TRAJDB_VALUE_TEXT_SIZE);
    return text_of(text);
}

static Status close_cell(Sheet *sheet, Error *error) {
    const Text type = text_of(sheet->type.string);
    const Text value = sheet->value.bytes.count > 0
                           ? (Text){sheet->value.bytes.items, sheet->value.bytes.count}
                           : text_of("");
    char text[TRAJDB_VALUE_TEXT_SIZE];
    if (value.length == 0) {
        const bool is_uncalculated = sheet->has_a_formula && !text_is(type, "str");
        sheet->has_uncalculated_cells |= is_uncalculated;
        return write_cell(sheet, text_of(is_uncalculated ? UNCALCULATED : ""), error);
    }
    if (text_is(type, "b"))
        return write_cell(sheet, text_of(text_is(value, "0") ? "FALSE" : "TRUE"), error);
    if (!text_is(type, "s"))
        return write_cell(
            sheet, type.length == 0 || text_is(type, "n") ? spell_number(sheet, value, text) : value, error);
    const size_t number = strtoul(excerpt(value).string, NULL, 10);
    if (number >= strings_count(&sheet->book->strings))
        return source_refuse(&sheet->source, sheet->row,
                             "the workbook is damaged, and lacks the text of a cell", error);
    return write_cell(sheet, strings_at(&sheet->book->strings, number), error);
}

// Rows and cells that do not say where they are follow the one before.
static Status open_row(Sheet *sheet, const char *place, Error *error) {
    const uint64_t row = place[0] ? strtoull(place, NULL, 10) : sheet->row + 1;
    if (row <= sheet->row || row > MOST_ROWS)
        return source_refuse(&sheet->source, sheet->row,
                             "the workbook is damaged, and has its rows out of order", error);
    for (sheet->row = MAX(sheet->row, 1); sheet->row < row; sheet->row++)
        TRY(write_text(sheet, text_of("\n"), error));
    sheet->column = 1;
    sheet->cell_column = 0;
    return TRAJDB_OK;
}

static Status open_cell(Sheet *sheet, const char **attributes, Error *error) {
    uint64_t column = 0;
    for (const char *at = attribute_named(attributes, "r");
         *at >= 'A' && *at <= 'Z' && column <= MOST_COLUMNS; at++)
        column = 26 * column + (uint64_t)(*at - 'A' + 1);
    if (column > 0 && column <= sheet->cell_column)
        return source_refuse(&sheet->source, sheet->row,
                             "the workbook is damaged, and has its cells out of order", error);
    sheet->cell_column = column > 0 ? column : sheet->cell_column + 1;
    sheet->type = excerpt(text_of(attribute_named(attributes, "t")));
    sheet->style = strtoul(attribute_named(attributes, "s"), NULL, 10);
    sheet->has_a_formula = false;
    sheet->value.bytes.count = 0;
    return TRAJDB_OK;
}

// Rows lie inside the worksheet and its sheetData. The anchors of pictures have rows too.
static Status open_element(void *context, const char *name, const char **attributes, Error *error) {
    enum { ROW_DEPTH = 3 };
    Sheet *sheet = context;
    if (strcmp(name, "c") == 0)
        return open_cell(sheet, attributes, error);
    sheet->has_a_formula |= strcmp(name, "f") == 0;
    rich_text_open(&sheet->value, name);
    return sheet->member.depth == ROW_DEPTH && strcmp(name, "row") == 0
               ? open_row(sheet, attribute_named(attributes, "r"), error)
               : TRAJDB_OK;
}

static Status close_element(void *context, const char *name, Text text, Error *error) {
    Sheet *sheet = context;
    if (strcmp(name, "c") == 0)
        return close_cell(sheet, error);
    return rich_text_close(&sheet->value, strcmp(name, "v") == 0 ? "t" : name, text, error);
}

static Status give_text(void *supplier, char *out, size_t room, size_t *got, Error *error) {
    Sheet *sheet = supplier;
    while (sheet->given == sheet->text.count && !sheet->member.has_ended) {
        sheet->given = sheet->text.count = 0;
        TRY(member_parse_more(&sheet->member, error));
    }
    *got = MIN(room, sheet->text.count - sheet->given);
    if (*got > 0)
        memcpy(out, sheet->text.items + sheet->given, *got);
    sheet->given += *got;
    return TRAJDB_OK;
}

Status sheet_open(Sheet *sheet, const Book *book, size_t number, Error *error) {
    *sheet = (Sheet){.source = {.name = zip_name(book->zip),
                                .descriptor = -1,
                                .supply = give_text,
                                .supplier = sheet,
                                .has_ragged_rows = true},
                     .book = book,
                     .member = {.context = sheet, .open = open_element, .close = close_element}};
    sheet->source.text = sheet->source.streams;
    TRY(member_open(&sheet->member, book->zip, strings_at(&book->sheet_members, number).bytes, error));
    sheet->source.monitor = sheet->member.source.monitor;
    return source_start(&sheet->source, error);
}

void sheet_close(Sheet *sheet) {
    source_close(&sheet->source);
    member_close(&sheet->member);
    ARRAY_FREE(sheet->text);
    ARRAY_FREE(sheet->value.bytes);
}
