// The reader for CSV and its dialects.
#include "ingest/formats.h"
#include "ingest/header.h"
#include "ingest/rows.h"

typedef struct Table {
    Source *source;
    TableLayout layout;
    CsvRecord record;
    Rows rows;
    size_t valid_bytes; // from the next record on, that are known to be text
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
                table->rows.intake->options->columns ? "--columns names"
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

static Status read_table(Table *table, Error *error) {
    Rows *rows = &table->rows;
    FileIntake *file = &rows->intake->file;
    CsvRecord *record = &table->record;
    const Status found =
        header_read(table->source, rows->options, record, &table->layout, &rows->columns, error);
    file->is_foreign = table->layout.has_no_header;
    TRY(found);
    rows_suggest_swap(rows);
    bool is_first = true;
    for (uint64_t line = table->layout.first_line;; line += record->line_count) {
        TRY(csv_read(record, table->source, table->layout.separator, line, error));
        if (record->raw.length == 0)
            return rows_finish(rows, error);
        TRY(require_text(table, line, error));
        if (is_blank(record))
            continue;
        if (is_first && record->shape == CSV_WHOLE &&
            rows_are_units(rows, record->cells.items, record->cells.count))
            TRY(intake_note(rows->intake,
                            "the first row has no digits in its position, and was taken for units", error));
        else if (check_shape(table, error) != TRAJDB_OK ||
                 rows_take(rows, record->cells.items, line, error) != TRAJDB_OK)
            TRY(intake_bad_row(rows->intake, line, error));
        is_first = false;
    }
}

Status table_read_as(Intake *intake, Source *source, const trajdb_ingest_options *options,
                     uint64_t first_line, Error *error) {
    Table table = {.source = source,
                   .layout.first_line = first_line,
                   .rows = {.intake = intake, .options = options, .is_table = true, .has_guards = true}};
    const Status status = read_table(&table, error);
    csv_free(&table.record);
    rows_free(&table.rows);
    return status;
}

Status table_read(Intake *intake, Source *source, Error *error) {
    return table_read_as(intake, source, intake->options, 1, error);
}
