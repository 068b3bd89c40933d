#include "ingest/rows/row_attributes.h"

#include <stdio.h>

#include "ingest/cells/missing.h"
#include "ingest/cells/number_cell.h"
#include "ingest/rows/row_cells.h"

Status row_attributes_read_header(Rows *rows, Error *error) {
    if (!rows->columns.are_attributes || rows->options->keep)
        return TRAJDB_OK;
    AttributeNames names = {0};
    for (size_t i = 0; i < rows->columns.kept_count; i++) {
        const Text name = strings_at(&rows->columns.names, rows->columns.kept[i]);
        if (attribute_names_add(&names, rows->record ? without_guard(name) : name, "attributes", error) !=
            TRAJDB_OK) {
            const Error cause = *error;
            return REFUSE_FILE(rows, error, "%s; choose its columns with ⟦keep⟧", cause.message);
        }
        TRY(attributes_add_column(&rows->intake->kept.table.columns, &names.items[i], error));
    }
    return TRAJDB_OK;
}

// Quotes mark a number as text, unless the file's writer has put them round every cell.
static bool is_quoted_as_text(const Rows *rows, Text cell) {
    if (!csv_is_quoted(rows->record, cell))
        return false;
    for (size_t column = 0; column < strings_count(&rows->columns.names); column++)
        if (!rows_cell_is_empty(rows, rows->cells[column]) &&
            !csv_is_quoted(rows->record, rows->cells[column]))
            return true;
    return false;
}

static bool has_decimal_comma(const Rows *rows) {
    const Text lat = has_role(rows, ROLE_LAT) ? cell_of(rows, ROLE_LAT, 0) : text_of("");
    return has_role(rows, ROLE_LAT) && rows->separator != ';' ? memchr(lat.bytes, ',', lat.length) != NULL
                                                              : rows->separator == ';';
}

static bool is_a_number(const Rows *rows, uint32_t column, trajdb_datum *number) {
    const Text cell = rows->cells[column];
    if (!rows->record)
        return rows->cells_are_numbers[column] && typed_cell_parse(cell, number);
    if (memchr(cell.bytes, ',', cell.length))
        return has_decimal_comma(rows) && number_cell_parse(cell, true, number) &&
               (rows->separator == ',' || !is_quoted_as_text(rows, cell));
    return number_cell_parse(cell, false, number) && !is_quoted_as_text(rows, cell);
}

// 1,400 may be 1400, 1.4 or a list, and the file does not say which.
static void warn_of_digit_groups(Rows *rows, Text cell, bool is_number, const char *name) {
    if (rows->intake->had_digit_groups || !rows->record || !has_digit_groups(cell))
        return;
    const bool has_point = memchr(cell.bytes, '.', cell.length) != NULL;
    const bool is_sure = has_role(rows, ROLE_LAT) &&
                         memchr(cell_of(rows, ROLE_LAT, 0).bytes, '.', cell_of(rows, ROLE_LAT, 0).length);
    if (is_number && (!has_point || is_sure || !has_decimal_comma(rows)))
        return;
    rows->intake->had_digit_groups = true;
    monitor_warn(
        rows->intake->monitor,
        "'%s' in the column '%s' was kept as %s; if it has a thousands separator, save the column without",
        excerpt(cell).string, name, is_number ? "a decimal fraction" : "text");
}

static Status read_value(Rows *rows, uint32_t column, AttributeColumn *attribute, AttributeValue *value,
                         Error *error) {
    *value = MISSING_VALUE;
    if (column == NO_NUMBER || rows_cell_is_empty(rows, rows->cells[column]))
        return TRAJDB_OK;
    const Text cell = rows->cells[column];
    if (cell.length > MAX_ATTRIBUTE_BYTES)
        return FAIL(error, TRAJDB_BAD_INPUT, "the value of '%s' is past the limit of 64 KiB",
                    attribute->name.text);
    // Like any other time, a time with no zone is kept as `list` prints times, so that the two compare as
    // text.
    char time[TRAJDB_VALUE_TEXT_SIZE];
    if (rows->cells_are_local_times && rows->cells_are_local_times[column] &&
        snprintf(time, sizeof time, "%.*sZ", (int)cell.length, cell.bytes) > 0)
        return attribute_intern_text(attribute, text_of(time), value, error);
    trajdb_datum number;
    const bool is_number = is_a_number(rows, column, &number) && !names_equal(attribute->name.text, "source");
    warn_of_digit_groups(rows, cell, is_number, attribute->name.text);
    if (is_number)
        return attribute_intern(attribute, number, value, error);
    return attribute_intern_text(attribute, rows->record ? without_guard(cell) : cell, value, error);
}

static Status read_values(Rows *rows, AttributeValue *values, Error *error) {
    for (size_t i = 0; i < rows->columns.kept_count; i++)
        TRY(read_value(rows, rows->columns.kept[i], &rows->intake->kept.table.columns.items[i], &values[i],
                       error));
    return TRAJDB_OK;
}

Status row_attributes_of_point(Rows *rows, uint32_t *kept_row, Error *error) {
    AttributeValue values[TRAJDB_MOST_ATTRIBUTES];
    TRY(read_values(rows, values, error));
    return kept_number_row(&rows->intake->kept, values, kept_row, error);
}

Status row_attributes_of_id(Rows *rows, Text id, Error *error) {
    AttributeValue values[TRAJDB_MOST_ATTRIBUTES];
    TRY(read_values(rows, values, error));
    return kept_offer_to_id(&rows->intake->kept, id, values, error);
}
