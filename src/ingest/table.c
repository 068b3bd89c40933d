// The reader for CSV and its dialects: one point a row.
#include <inttypes.h>

#include "base/number.h"
#include "ingest/header.h"
#include "ingest/position.h"
#include "ingest/reader.h"
#include "ingest/times.h"

// Rows looked at to tell which ignored columns hold text.
enum { ROWS_SAMPLED = 100 };

typedef struct Table {
    Intake *intake;
    Source *source;
    TableLayout layout;
    CsvRecord record;
    Text file_id;
    Bytes joined[ROLE_COUNT];
    Bytes note;

    uint64_t line;
    uint64_t rows; // not blank
    bool *column_has_text;
    bool category_has_words;
    unsigned spellings;        // every TimeSpelling seen
    uint64_t time_of_day_line; // the first with a time but no date, or 0
} Table;

static Status in_column(const Table *table, Role role, Status status, Error *error) {
    const Columns *columns = &table->layout.columns;
    if (status == TRAJDB_BAD_INPUT)
        error_prefix(error, "column '%s': ",
                     excerpt(strings_at(&columns->names, columns->roles[role].columns[0])).string);
    return status;
}

static Text cell_of(const Table *table, Role role, size_t index) {
    return table->record.cells.items[table->layout.columns.roles[role].columns[index]];
}

// Takes off the quote that export puts before what a spreadsheet would run.
static Text without_formula_guard(Text cell) {
    size_t quotes = 0;
    while (quotes < cell.length && cell.bytes[quotes] == '\'')
        quotes++;
    const bool guarded = quotes > 0 && quotes < cell.length && strchr("=+-@\t\r", cell.bytes[quotes]);
    return guarded ? (Text){cell.bytes + 1, cell.length - 1} : cell;
}

// A role's cells as one. Empty ones are left out, except from an id, where they tell "a/" from "/a".
static Status role_value(Table *table, Role role, Text *value, Error *error) {
    const size_t count = table->layout.columns.roles[role].count;
    if (count <= 1) {
        *value = count == 0 ? text_of("") : without_formula_guard(cell_of(table, role, 0));
        return TRAJDB_OK;
    }
    Bytes *joined = &table->joined[role];
    bool all_empty = true;
    joined->count = 0;
    for (size_t i = 0; i < count; i++) {
        const Text cell = without_formula_guard(cell_of(table, role, i));
        if (role == ROLE_ID ? i > 0 : !all_empty && cell.length > 0)
            TRY(bytes_append(joined, role_joiner(role), strlen(role_joiner(role)), error));
        TRY(bytes_append(joined, cell.bytes, cell.length, error));
        all_empty &= cell.length == 0;
    }
    *value = all_empty ? text_of("") : (Text){joined->items, joined->count};
    return TRAJDB_OK;
}

// A date and a time of day need both cells. Beside a date column, the time column may also repeat the date.
static Status time_value(Table *table, Text *value, Error *error) {
    const size_t count = table->layout.columns.roles[ROLE_TIME].count;
    TRY(role_value(table, ROLE_TIME, value, error));
    if (count != 2)
        return TRAJDB_OK;
    const Text second = text_trim(cell_of(table, ROLE_TIME, 1));
    const bool has_its_own_date =
        second.length > 10 && second.bytes[4] == '-' && !table->intake->options->time_format;
    if (is_missing(second) || has_its_own_date)
        *value = second;
    return TRAJDB_OK;
}

static Status read_time(Table *table, int64_t *time_us, Error *error) {
    const char *format = table->intake->options->time_format;
    Text value = {0};
    TRY(time_value(table, &value, error));
    value = text_trim(value);
    *time_us = TRAJDB_NO_TIME;
    if (is_missing(value))
        return TRAJDB_OK;
    if (!format && table->spellings == 0 && table->layout.columns.roles[ROLE_TIME].count == 1 &&
        is_time_of_day(value)) {
        table->time_of_day_line = table->time_of_day_line == 0 ? table->line : table->time_of_day_line;
        return TRAJDB_OK;
    }
    TimeSpelling spelling = TIME_CLEAR;
    TRY(time_parse(value, format, time_us, &spelling, error));
    table->spellings |= spelling;
    return TRAJDB_OK;
}

static Status check_shape(const Table *table, Error *error) {
    const CsvRecord *record = &table->record;
    const size_t expected = strings_count(&table->layout.columns.names);
    const char *names = table->intake->options->columns ? "--columns names" : "the header has";
    if (record->shape == CSV_TEXT_AFTER_QUOTE)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "text follows a closing quote; is one inside a cell not doubled?");
    size_t count = record->cells.count;
    while (count > expected && record->cells.items[count - 1].length == 0)
        count--;
    if (count != expected)
        return FAIL(error, TRAJDB_BAD_INPUT, "the row has %zu cell%s, but %s %zu%s", count,
                    count == 1 ? "" : "s", names, expected,
                    count > expected ? "; a cell with the separator in it must be quoted" : "");
    return TRAJDB_OK;
}

static bool is_number_or_missing(Text cell) {
    double value = 0;
    return is_missing(cell) || number_scan(cell.bytes, text_end(cell), &value) == text_end(cell);
}

static void sample_row(Table *table) {
    for (size_t column = 0; column < strings_count(&table->layout.columns.names); column++) {
        const Text cell = table->record.cells.items[column];
        table->column_has_text[column] |= !is_number_or_missing(cell) && !is_digit(cell.bytes[0]);
    }
}

static Status skip_without_fix(Table *table) {
    table->intake->report->rows_without_fix++;
    return TRAJDB_OK;
}

static Status read_row(Table *table, Error *error) {
    const Columns *columns = &table->layout.columns;
    TRY(check_shape(table, error));
    const Text lat = cell_of(table, ROLE_LAT, 0);
    const Text lon = cell_of(table, ROLE_LON, 0);
    if ((is_missing(lat) && is_missing(lon)) ||
        (columns->roles[ROLE_VISIBLE].count > 0 && text_is(cell_of(table, ROLE_VISIBLE, 0), "false")))
        return skip_without_fix(table);
    const bool is_units_row = table->rows == 1 && !text_has_digit(lat) && !text_has_digit(lon);
    if (is_units_row)
        return intake_note(table->intake, table->source,
                           "the first row has no digits in its position, and was taken for units", error);

    Point point = {.id = table->file_id};
    TRY(in_column(table, ROLE_LAT, degrees_parse(lat, "ns", &point.lat, error), error));
    if (is_ais_no_fix(point.lat))
        return skip_without_fix(table);
    TRY(in_column(table, ROLE_LON, degrees_parse(lon, "ew", &point.lon, error), error));
    TRY(in_column(table, ROLE_TIME, read_time(table, &point.time_us, error), error));
    if (columns->roles[ROLE_ID].count > 0)
        TRY(role_value(table, ROLE_ID, &point.id, error));
    if (point.id.length == 0)
        return in_column(table, ROLE_ID, FAIL(error, TRAJDB_BAD_INPUT, "the id is empty"), error);
    TRY(role_value(table, ROLE_KEYWORDS, &point.keywords, error));
    TRY(role_value(table, ROLE_TEXT, &point.text, error));
    if (columns->text_is_category && !table->category_has_words)
        table->category_has_words = !is_number_or_missing(point.text);
    if (table->rows <= ROWS_SAMPLED)
        sample_row(table);
    return intake_point(table->intake, &point, error);
}

static bool is_blank(const CsvRecord *record) {
    for (size_t i = 0; i < record->cells.count; i++)
        if (record->cells.items[i].length > 0)
            return false;
    return true;
}

static Status read_rows(Table *table, Error *error) {
    CsvRecord *record = &table->record;
    for (table->line = table->layout.first_line;; table->line += record->line_count) {
        const uint64_t line = table->line;
        TRY(csv_read(record, table->source, table->layout.separator, line, error));
        if (record->raw.length == 0)
            return TRAJDB_OK;
        TRY(require_utf8(table->source, record->raw, line, error));
        if (is_blank(record) && record->shape == CSV_WHOLE)
            continue;
        table->rows++;
        if (read_row(table, error) != TRAJDB_OK)
            TRY(intake_bad_row(table->intake, table->source, line, error));
    }
}

// Refuses times that may well mean something other than what they were read as.
static Status check_times(const Table *table, Error *error) {
    const Builder *builder = &table->intake->builder;
    if (table->time_of_day_line > 0 && table->spellings != 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s:%" PRIu64 ": the time has no date, though later ones do; add it, or use --time none",
                    table->source->name, table->time_of_day_line);
    if (table->spellings == TIME_NUMBER_LIKE_DATE)
        return FAIL(
            error, TRAJDB_BAD_INPUT,
            "%s: the times could be Unix times or dates without dashes; say which with --time-format unix, "
            "or a pattern such as '%%Y%%m%%d' or '%%Y%%m%%d%%H%%M%%S'",
            table->source->name);
    if (builder->times_fell && (table->spellings & TIME_SMALL_NUMBER) && !(table->spellings & TIME_CLEAR))
        return FAIL(
            error, TRAJDB_BAD_INPUT,
            "%s: the times are small numbers that would reorder a trajectory, and may be minutes of "
            "the day; keep the file's order with --time none, or sort by them with --time-format unix",
            table->source->name);
    if (builder->times_fell && builder->times_rose && table->layout.columns.roles[ROLE_ID].count == 0 &&
        !table->intake->options->id)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s: no id column was found, and the times both rise and fall; name it with --id COLUMN, "
                    "or make the file one trajectory with --id none",
                    table->source->name);
    return TRAJDB_OK;
}

static Status note_if(Table *table, bool applies, const char *note, Error *error) {
    return applies ? intake_note(table->intake, table->source, note, error) : TRAJDB_OK;
}

static Status give_notes(Table *table, Error *error) {
    const Columns *columns = &table->layout.columns;
    Bytes *candidates = &table->intake->text_candidates;
    TRY(columns_describe(columns, &table->note, error));
    TRY(intake_note(table->intake, table->source, table->note.items, error));
    TRY(note_if(table, columns->roles[ROLE_ID].count == 0,
                "with no id column, the file is one trajectory, named after it", error));
    TRY(note_if(table, columns->time_is_ambiguous,
                "several columns could be the time, so none was used; choose one with --time", error));
    TRY(note_if(table, table->time_of_day_line > 0, "the times have no dates and were ignored", error));
    candidates->count = 0;
    return columns_list_unused(columns, table->column_has_text, candidates, error);
}

static Status read_table(Table *table, Error *error) {
    Intake *intake = table->intake;
    Columns *columns = &table->layout.columns;
    TRY(header_read(table->source, intake->options, &table->record, &table->layout, error));
    TRY(ALLOCATE(table->column_has_text, strings_count(&columns->names), error));
    if (columns->roles[ROLE_ID].count == 0)
        TRY(intake_file_id(intake, table->source, &table->file_id, error));

    const size_t first_point = builder_point_count(&intake->builder);
    intake->builder.times_fell = intake->builder.times_rose = false;
    TRY(read_rows(table, error));
    TRY(check_times(table, error));
    if (builder_point_count(&intake->builder) == first_point) {
        monitor_note(intake->monitor, "%s: no row gave a point", table->source->name);
        return TRAJDB_OK;
    }
    if (table->time_of_day_line > 0)
        columns->roles[ROLE_TIME].count = 0;
    if (columns->text_is_category && !table->category_has_words) {
        columns->roles[ROLE_TEXT].count = 0;
        TRY(builder_drop_text(&intake->builder, first_point, error));
    }
    return give_notes(table, error);
}

Status table_read(Intake *intake, Source *source, Error *error) {
    Table table = {.intake = intake, .source = source};
    const Status status = read_table(&table, error);
    columns_free(&table.layout.columns);
    csv_free(&table.record);
    for (Role role = 0; role < ROLE_COUNT; role++)
        ARRAY_FREE(table.joined[role]);
    ARRAY_FREE(table.note);
    free(table.column_has_text);
    return status;
}
