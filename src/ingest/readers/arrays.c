// The reader for a table in memory. Numbers and times are spelled out, exactly, so that they mean what they
// would in a file.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/calendar.h"
#include "base/number.h"
#include "ingest/readers/formats.h"
#include "ingest/rows/row_hints.h"

enum { ROWS_PER_REPORT = 1 << 14 };

typedef struct Spelling {
    char text[TRAJDB_VALUE_TEXT_SIZE];
    uint64_t bits; // of the value that it spells, if it is not empty
} Spelling;

typedef struct Arrays {
    const trajdb_table *table;
    Source source;
    Rows rows;
    Text *cells;
    bool *cells_are_numbers;
    Spelling *spellings;
} Arrays;

static bool holds_times(const trajdb_column *column) {
    return column->type == TRAJDB_COLUMN_TIME || column->type == TRAJDB_COLUMN_LOCAL_TIME;
}

static bool spell(const trajdb_column *column, size_t row, Spelling *spelling) {
    int64_t whole = 0;
    double real = 0;
    memcpy(&whole, (const char *)column->values + row * sizeof whole, sizeof whole);
    memcpy(&real, &whole, sizeof real);
    if (spelling->text[0] != '\0' && spelling->bits == (uint64_t)whole)
        return true;
    *spelling = (Spelling){"", (uint64_t)whole};
    if (column->type == TRAJDB_COLUMN_INTEGER)
        (void)snprintf(spelling->text, sizeof spelling->text, "%" PRId64, whole);
    else if (holds_times(column))
        time_format(whole, spelling->text);
    else if (real == rint(real) && fabs(real) < 1e18) // an id, perhaps, which 1e+05 would not keep
        (void)snprintf(spelling->text, sizeof spelling->text, "%" PRId64, (int64_t)real);
    else if (!isnan(real))
        number_format(real, spelling->text, sizeof spelling->text);
    if (column->type == TRAJDB_COLUMN_LOCAL_TIME)
        spelling->text[strcspn(spelling->text, "Z")] = '\0';
    return !holds_times(column) || whole == TRAJDB_NO_TIME || time_in_range(whole);
}

static Text text_at(const trajdb_column *column, size_t row) {
    const char *text = column->type == TRAJDB_COLUMN_TEXT ? ((const char *const *)column->values)[row] : NULL;
    return text_of(text ? text : "");
}

static Status fill_cell(Arrays *arrays, uint32_t number, size_t row, Error *error) {
    const trajdb_column *column = &arrays->table->columns[number];
    const bool is_text = column->type == TRAJDB_COLUMN_TEXT;
    const bool is_spelled = !is_text && spell(column, row, &arrays->spellings[number]);
    Text cell = is_text ? text_at(column, row) : text_of(arrays->spellings[number].text);
    arrays->cells_are_numbers[number] =
        is_text ? text_take_prefix(&cell, TRAJDB_NUMBER_CELL) : !holds_times(column);
    arrays->cells[number] = cell;
    if (is_text ? text_valid_length(cell) == cell.length : is_spelled)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT, "column '%s': %s", excerpt(text_of(column->name)).string,
                !is_text ? "the time is outside the years 0 to 9999"
                : cell.bytes[0] == TRAJDB_BAD_CELL[0] &&
                        text_valid_length(text_of(cell.bytes + 1)) == cell.length - 1
                    ? cell.bytes + 1
                    : "the text is not valid UTF-8");
}

// Integers become floats in a column that has a gap, and long ones are then rounded together.
static Status check_id(const Arrays *arrays, Role role, size_t row, Error *error) {
    const RoleColumns *id = &arrays->rows.columns.roles[role];
    for (size_t i = 0; i < id->count; i++) {
        const trajdb_column *column = &arrays->table->columns[id->columns[i]];
        if (column->type == TRAJDB_COLUMN_REAL && fabs(((const double *)column->values)[row]) >= 0x1p53)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "column '%s': the id is too long for a float to hold; read the column as text",
                        excerpt(text_of(column->name)).string);
    }
    return TRAJDB_OK;
}

static Status take_row(Arrays *arrays, size_t row, Error *error) {
    // What is wrong with an ignored cell does not matter.
    const Rows *rows = &arrays->rows;
    for (uint32_t i = 0; (row_is_sampled(rows, row + 1) || row < ROWS_SAMPLED || rows->point_count == 0) &&
                         i < arrays->table->column_count;
         i++)
        (void)fill_cell(arrays, i, row, error);
    for (size_t i = 0; i < rows->watches.count; i++)
        (void)fill_cell(arrays, rows->watches.items[i].column, row, error);
    for (Role role = 0; role < ROLE_COUNT; role++) {
        for (size_t i = 0; i < rows->columns.roles[role].count; i++) {
            const Status status = fill_cell(arrays, rows->columns.roles[role].columns[i], row, error);
            // The later roles go by vague names, and pass over a cell that does not suit them.
            if (role < ROLE_HEMISPHERE)
                TRY(status);
        }
    }
    for (size_t i = 0; i < rows->columns.kept_count; i++)
        if (rows->columns.kept[i] != NO_NUMBER)
            TRY(fill_cell(arrays, rows->columns.kept[i], row, error));
    TRY(check_id(arrays, ROLE_ID, row, error));
    TRY(check_id(arrays, ROLE_LINE_ID, row, error));
    return rows_take(&arrays->rows, arrays->cells, row + 1, error);
}

static Status lacks_columns(const Columns *columns, Error *error) {
    Bytes list = {0};
    Status status = columns_list_unused(&(Columns){.names = columns->names}, NULL, &list, error);
    if (status == TRAJDB_OK)
        status =
            FAIL(error, TRAJDB_BAD_INPUT, "%s; the columns are %s",
                 columns->are_attributes
                     ? "no column gives an id; name it with ⟦id⟧"
                     : "no columns give a position; name them with ⟦lat⟧ and ⟦lon⟧, ⟦position⟧ or ⟦geometry⟧",
                 list.items);
    ARRAY_FREE(list);
    return status;
}

static bool is_all_empty(Arrays *arrays, uint32_t column, Error *error) {
    for (size_t row = 0; row < arrays->table->row_count; row++)
        if (fill_cell(arrays, column, row, error) != TRAJDB_OK || arrays->cells[column].length > 0)
            return false;
    return true;
}

static Status assign_columns(Arrays *arrays, Error *error) {
    const trajdb_table *table = arrays->table;
    Rows *rows = &arrays->rows;
    for (size_t i = 0; i < table->column_count; i++)
        arrays->cells[i] = text_of(table->columns[i].name);
    TRY(columns_assign(&rows->columns, arrays->cells, table->column_count, rows->options, error));
    if (!(rows->columns.are_attributes ? names_an_id : names_a_position)(arrays->cells, table->column_count,
                                                                         rows->options))
        return lacks_columns(&rows->columns, error);
    if (rows->columns.are_attributes)
        return TRAJDB_OK;
    const RoleColumns *id = &rows->columns.roles[ROLE_ID];
    while (!rows->options->id && id->count > 0 && is_all_empty(arrays, id->columns[0], error))
        TRY(columns_pass_over_id(&rows->columns, error));
    for (uint32_t i = 0; table->usual_time && !rows->options->time && i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, table->usual_time) == 0) {
            rows->columns.roles[ROLE_TIME] = (RoleColumns){1, {i}};
            rows->columns.time_is_ambiguous = false;
        }
    }
    return TRAJDB_OK;
}

static Status read_rows(Arrays *arrays, Error *error) {
    const trajdb_table *table = arrays->table;
    Intake *intake = arrays->rows.intake;
    TRY(ALLOCATE(arrays->cells, table->column_count, error));
    TRY(ALLOCATE(arrays->cells_are_numbers, table->column_count, error));
    arrays->rows.cells_are_numbers = arrays->cells_are_numbers;
    arrays->rows.typed_columns = table->columns;
    TRY(ALLOCATE(arrays->spellings, table->column_count, error));
    if (assign_columns(arrays, error) != TRAJDB_OK) {
        error_prefix(error, "%s: ", table->name);
        return error->status;
    }
    TRY(rows_read_header(&arrays->rows, error));
    for (size_t row = 0; row < table->row_count; row++) {
        if (row % ROWS_PER_REPORT == 0)
            TRY(monitor_progress(intake->monitor, "reading", row, table->row_count, error));
        if (take_row(arrays, row, error) != TRAJDB_OK)
            TRY(intake_bad_row(intake, row + 1, error));
    }
    return rows_finish(&arrays->rows, error);
}

static Status check_table(const trajdb_table *table, const trajdb_ingest_options *options, Error *error) {
    if (!table->name || !table->name[0])
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the table needs a name");
    if (options->columns || options->encoding)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "⟦columns⟧ and ⟦encoding⟧ are for files, not for a table in memory");
    if (table->column_count > MAX_COLUMNS)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s is past the limit of 10,000 columns", table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        const trajdb_column *column = &table->columns[i];
        if (!column->name || (unsigned)column->type > TRAJDB_COLUMN_LOCAL_TIME ||
            (!column->values && table->row_count > 0))
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "column %zu of %s needs a name, a known type and values",
                        i + 1, table->name);
    }
    return TRAJDB_OK;
}

Status arrays_read(Intake *intake, const trajdb_table *table, Error *error) {
    TRY(check_table(table, intake->options, error));
    if (table->row_count == 0 && intake_may_be_empty(intake))
        return TRAJDB_OK;
    Arrays arrays = {.table = table,
                     .source.name = table->name,
                     .rows = {.intake = intake,
                              .options = intake->options,
                              .is_table = true,
                              .columns.are_attributes = intake->reads_attributes}};
    intake_begin_file(intake, &arrays.source, text_of(table->name));
    const Status status = read_rows(&arrays, error);
    intake->file.source = NULL;
    rows_free(&arrays.rows);
    free(arrays.cells);
    free(arrays.cells_are_numbers);
    free(arrays.spellings);
    return status;
}
