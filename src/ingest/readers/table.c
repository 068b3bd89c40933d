// The reader for CSV and its dialects.
#include "ingest/cells/missing.h"
#include "ingest/readers/formats.h"
#include "ingest/readers/header.h"
#include "ingest/readers/stray_quotes.h"
#include "ingest/rows/rows.h"

typedef struct Table {
    Source *source;
    TableLayout layout;
    CsvRecord record;
    Rows rows;
    Bytes preamble;     // the lines before the first point's, which come again where files have been joined
    size_t valid_bytes; // from the next record on, that are known to be text
    Excerpt summary_label; // the first cell of the latest row, if a row of sums could start with it
    uint64_t summary_line; // of that row, unless it is 0 because the row before started in the same way
} Table;

static Status check_shape(const Table *table, Error *error) {
    const CsvRecord *record = &table->record;
    const size_t expected = strings_count(&table->rows.columns.names);
    if (record->shape == CSV_TEXT_AFTER_QUOTE)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "text follows a closing quote; is one inside a cell not doubled?");
    size_t count = record->cells.count;
    while (count > expected && record->cells.items[count - 1].length == 0)
        count--;
    if (count == expected)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT, "the row has %zu cell%s, but %s %zu%s", count, count == 1 ? "" : "s",
                table->rows.intake->options->columns ? "⟦columns⟧ names"
                : table->rows.options->columns       ? "the format has"
                                                     : "the header has",
                expected, count > expected ? "; a cell with the separator in it must be quoted" : "");
}

static bool is_blank(const CsvRecord *record) {
    for (size_t i = 0; i < record->cells.count; i++)
        if (record->cells.items[i].length > 0)
            return false;
    return record->shape == CSV_WHOLE;
}

static Status require_text(Table *table, uint64_t line, Error *error) {
    const Text raw = table->record.raw;
    if (table->valid_bytes < raw.length)
        table->valid_bytes =
            text_valid_length(text_between(raw.bytes, text_end(source_unread(table->source))));
    if (table->valid_bytes < raw.length)
        return source_require_text(table->source, raw, line, error);
    table->valid_bytes -= raw.length;
    return TRAJDB_OK;
}

// As far as the source has been read ahead. row_doubts.c watches the rest.
static Status id_is_always_empty(Table *table, bool *is_empty, Error *error) {
    CsvRecord *record = &table->record;
    const uint32_t column = table->rows.columns.roles[ROLE_ID].columns[0];
    Text rest = source_unread(table->source);
    for (*is_empty = false; rest.length > 0; rest = text_between(text_end(record->raw), text_end(rest))) {
        TRY(csv_parse(record, rest, source_ended(table->source), table->layout.separator, error));
        if (record->shape != CSV_WHOLE)
            break;
        *is_empty =
            column >= record->cells.count || rows_cell_is_empty(&table->rows, record->cells.items[column]);
        if (!*is_empty)
            break;
    }
    return TRAJDB_OK;
}

static Status read_header(Table *table, Error *error) {
    Rows *rows = &table->rows;
    const TableLayout *layout = &table->layout;
    const Status found =
        header_read(table->source, rows->options, &table->record, &table->layout, &rows->columns, error);
    if (found == TRAJDB_BAD_INPUT)
        TRY(source_require_whole(table->source, error));
    rows->intake->file.is_foreign = layout->has_no_header;
    TRY(found);
    rows->separator = layout->separator;
    TRY(bytes_append(&table->preamble, layout->preamble.bytes, layout->preamble.length, error));
    for (bool is_empty = !rows->options->id && !rows->options->columns && !rows->columns.are_attributes;
         is_empty && rows->columns.roles[ROLE_ID].count > 0;) {
        TRY(id_is_always_empty(table, &is_empty, error));
        if (is_empty)
            TRY(columns_pass_over_id(&rows->columns, error));
    }
    return rows_read_header(rows, error);
}

static bool repeats_the_preamble(const Table *table) {
    const CsvRecord *record = &table->record;
    Text raw = record->raw;
    text_take_prefix(&raw, "\uFEFF");
    const Text line = text_take_line(&raw);
    for (Text rest = {table->preamble.items, table->preamble.count}; rest.length > 0;)
        if (text_equal(text_take_line(&rest), line))
            return true;
    return columns_match_header(&table->rows.columns, record->cells.items, record->cells.count);
}

// For a row that has failed. It may be the start of another file that was joined to this one.
static Status take_bad_row(Table *table, uint64_t line, Error *error) {
    Intake *intake = table->rows.intake;
    const CsvRecord *record = &table->record;
    if (error->status != TRAJDB_BAD_INPUT || intake->has_failed)
        return error->status;
    if (repeats_the_preamble(table))
        return intake_note(intake, "the header comes again further down, and was skipped there", error);
    bool is_a_header = names_a_position(record->cells.items, record->cells.count, table->rows.options);
    for (size_t i = 0; is_a_header && i < record->cells.count; i++)
        is_a_header = record->cells.items[i].length == 0 || !is_digit(record->cells.items[i].bytes[0]);
    if (!is_a_header)
        return intake_bad_row(intake, line, error);
    return source_refuse(table->source, line,
                         "another header starts here, with other columns; put the tables in separate files",
                         error);
}

// The sums of a few coordinates can pass for a position. Two such rows in a run are a trajectory of that
// name.
static void notice_summary_row(Table *table, uint64_t line) {
    const Text label = table->record.cells.items[0];
    const bool is_label = spells_summary_row(label) && !csv_is_quoted(&table->record, label);
    table->summary_line = is_label && !text_equal(label, text_of(table->summary_label.string)) ? line : 0;
    if (is_label)
        table->summary_label = excerpt(label);
    else
        table->summary_label.string[0] = '\0';
}

static Status read_table(Table *table, Error *error) {
    Rows *rows = &table->rows;
    CsvRecord *record = &table->record;
    TRY(read_header(table, error));
    bool is_first = true;
    for (uint64_t line = table->layout.first_line;; line += record->line_count) {
        TRY(csv_read(record, table->source, table->layout.separator, line, error));
        if (record->raw.length == 0)
            break;
        TRY(require_text(table, line, error));
        if (is_blank(record))
            continue;
        if (record->has_line_in_a_cell &&
            quotes_swallow_rows(record, table->layout.separator, &rows->columns))
            return source_refuse(
                table->source, line,
                "a quote opens here and takes in later lines that look like rows; remove or double a "
                "stray quote, or if those lines are text, quote another cell of this row too",
                error);
        if (is_first && record->shape == CSV_WHOLE &&
            rows_are_units(rows, record->cells.items, record->cells.count)) {
            TRY(rows_read_units(rows, record->cells.items, record->cells.count, error));
            TRY(bytes_append(&table->preamble, record->raw.bytes, record->raw.length, error));
        } else if (check_shape(table, error) != TRAJDB_OK ||
                   rows_take(rows, record->cells.items, line, error) != TRAJDB_OK) {
            TRY(take_bad_row(table, line, error));
        } else {
            notice_summary_row(table, line);
        }
        is_first = false;
    }
    TRY(source_require_whole(table->source, error));
    if (table->summary_line > 0)
        return source_refuse(
            table->source, table->summary_line,
            "the last row seems to be a spreadsheet's total; remove it, or if it is a point, "
            "put its first cell in quotes",
            error);
    return rows_finish(rows, error);
}

Status table_read_as(Intake *intake, Source *source, const trajdb_ingest_options *options,
                     uint64_t first_line, Error *error) {
    Table table = {.source = source,
                   .layout.first_line = first_line,
                   .rows = {.intake = intake,
                            .options = options,
                            .is_table = true,
                            .record = &table.record,
                            .columns.are_attributes = intake->reads_attributes}};
    const Status status = read_table(&table, error);
    csv_free(&table.record);
    ARRAY_FREE(table.preamble);
    rows_free(&table.rows);
    return status;
}

Status table_read(Intake *intake, Source *source, Error *error) {
    return table_read_as(intake, source, intake->options, 1, error);
}
