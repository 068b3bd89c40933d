// The reader for CSV and its dialects.
#include "ingest/cells/missing.h"
#include "ingest/readers/formats.h"
#include "ingest/readers/header.h"
#include "ingest/readers/stray_quotes.h"
#include "ingest/rows/row_pieces.h"

// So much text is checked at once. A piece is read with so much of what follows it, for its last row.
enum { CHECKED_BYTES = 128 << 10, OVERHANG_BYTES = 16 << 10 };

// A table, or a piece of it.
typedef struct Table {
    Source *source;
    uint64_t line; // of the next record
    CsvRecord record;
    Rows *rows;
    Text preamble;      // the lines before the first point's, which come again where files have been joined
    size_t valid_bytes; // from the next record on, that are known to be text
    bool has_a_row;
    Excerpt summary_label; // the first cell of the latest row, if a row of sums could start with it
    uint64_t summary_line; // of that row, unless it is 0 because the row before started in the same way
} Table;

typedef struct TableFile {
    Table table;
    Rows rows;
    Bytes preamble;

    uint64_t wave_start;
    Text wave;    // from there on, unless the source is plain
    size_t room;  // for that wave and the next
    Bytes *texts; // if it is, each thread's piece
    size_t threads;
    Excerpt summary_labels[MOST_FORKS]; // at the end of each piece
} TableFile;

static Status check_shape(const Table *table, Error *error) {
    const CsvRecord *record = &table->record;
    const size_t expected = strings_count(&table->rows->columns.names);
    if (record->shape == CSV_TEXT_AFTER_QUOTE)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "text follows a closing quote; is one inside a cell not doubled?");
    size_t count = record->cells.count;
    while (count > expected && record->cells.items[count - 1].length == 0)
        count--;
    if (count == expected)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT, "the row has %zu cell%s, but %s %zu%s", count, count == 1 ? "" : "s",
                table->rows->intake->options->columns ? "⟦columns⟧ names"
                : table->rows->options->columns       ? "the format has"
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
        table->valid_bytes = text_valid_length(
            (Text){raw.bytes, raw.length + MIN(source_unread(table->source).length, CHECKED_BYTES)});
    if (table->valid_bytes < raw.length)
        return source_require_text(table->source, raw, line, error);
    table->valid_bytes -= raw.length;
    return TRAJDB_OK;
}

// As far as the source has been read ahead. row_doubts.c watches the rest.
static Status id_is_always_empty(Table *table, bool *is_empty, Error *error) {
    CsvRecord *record = &table->record;
    const uint32_t column = table->rows->columns.roles[ROLE_ID].columns[0];
    Text rest = source_unread(table->source);
    for (*is_empty = false; rest.length > 0; rest = text_between(text_end(record->raw), text_end(rest))) {
        TRY(csv_parse(record, rest, source_ended(table->source), table->rows->separator, error));
        if (record->shape != CSV_WHOLE)
            break;
        *is_empty =
            column >= record->cells.count || rows_cell_is_empty(table->rows, record->cells.items[column]);
        if (!*is_empty)
            break;
    }
    return TRAJDB_OK;
}

static Status extend_preamble(TableFile *file, Text lines, Error *error) {
    TRY(bytes_append(&file->preamble, lines.bytes, lines.length, error));
    file->table.preamble = (Text){file->preamble.items, file->preamble.count};
    return TRAJDB_OK;
}

static Status read_header(TableFile *file, Error *error) {
    Table *table = &file->table;
    Rows *rows = table->rows;
    TableLayout layout = {.first_line = table->line};
    const Status found =
        header_read(table->source, rows->options, &table->record, &layout, &rows->columns, error);
    if (found == TRAJDB_BAD_INPUT)
        TRY(source_require_whole(table->source, error));
    rows->intake->file.is_foreign = layout.has_no_header;
    TRY(found);
    rows->separator = layout.separator;
    table->line = layout.first_line;
    TRY(extend_preamble(file, layout.preamble, error));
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
    for (Text rest = table->preamble; rest.length > 0;)
        if (text_equal(text_take_line(&rest), line))
            return true;
    return columns_match_header(&table->rows->columns, record->cells.items, record->cells.count);
}

// For a row that has failed. It may be the start of another file that was joined to this one.
static Status take_bad_row(Table *table, uint64_t line, Error *error) {
    Intake *intake = table->rows->intake;
    const CsvRecord *record = &table->record;
    if (error->status != TRAJDB_BAD_INPUT || intake->has_failed)
        return error->status;
    if (repeats_the_preamble(table))
        return intake_note(intake, "the header comes again further down, and was skipped there", error);
    bool is_a_header = names_a_position(record->cells.items, record->cells.count, table->rows->options);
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

// Consumes a record, and tells whether it is a row. `*has_ended` is set if there is no record.
static inline Status next_record(Table *table, bool *is_a_row, bool *has_ended, Error *error) {
    CsvRecord *record = &table->record;
    const Rows *rows = table->rows;
    TRY(csv_read(record, table->source, rows->separator, table->line, error));
    *has_ended = record->raw.length == 0;
    *is_a_row = !*has_ended && !is_blank(record);
    TRY(require_text(table, table->line, error));
    if (*is_a_row && record->has_line_in_a_cell &&
        quotes_swallow_rows(record, rows->separator, &rows->columns))
        return source_refuse(
            table->source, table->line,
            "a quote opens here and takes in later lines that look like rows; remove or double a "
            "stray quote, or if those lines are text, quote another cell of this row too",
            error);
    return TRAJDB_OK;
}

static Status fit_to_the_header(Table *table, Error *error) {
    CsvRecord *record = &table->record;
    const size_t expected = strings_count(&table->rows->columns.names);
    while (record->cells.count < expected)
        TRY(ARRAY_PUSH(record->cells, ((Text){record->raw.bytes, 0}), error));
    record->cells.count = expected;
    return TRAJDB_OK;
}

static inline Status take_row(Table *table, Error *error) {
    if (table->source->has_ragged_rows)
        TRY(fit_to_the_header(table, error));
    if (check_shape(table, error) != TRAJDB_OK ||
        rows_take(table->rows, table->record.cells.items, table->line, error) != TRAJDB_OK)
        return take_bad_row(table, table->line, error);
    notice_summary_row(table, table->line);
    table->has_a_row = true;
    return TRAJDB_OK;
}

static Status read_first_row(TableFile *file, Error *error) {
    Table *table = &file->table;
    const CsvRecord *record = &table->record;
    for (bool is_a_row = false, has_ended = false; !is_a_row; table->line += record->line_count) {
        TRY(next_record(table, &is_a_row, &has_ended, error));
        if (has_ended)
            break;
        if (is_a_row && record->shape == CSV_WHOLE &&
            rows_are_units(table->rows, record->cells.items, record->cells.count)) {
            TRY(rows_read_units(table->rows, record->cells.items, record->cells.count, error));
            TRY(extend_preamble(file, record->raw, error));
        } else if (is_a_row) {
            TRY(take_row(table, error));
        }
    }
    return TRAJDB_OK;
}

static Status read_rows(Table *table, uint64_t end, bool *has_ended, Error *error) {
    while (source_position(table->source) < end) {
        bool is_a_row = false;
        TRY(next_record(table, &is_a_row, has_ended, error));
        if (*has_ended)
            break;
        if (is_a_row)
            TRY(take_row(table, error));
        table->line += table->record.line_count;
    }
    return TRAJDB_OK;
}

// ---- Pieces ----

static uint64_t position_of(const void *file) {
    return source_position(((const TableFile *)file)->table.source);
}

static uint64_t line_of(const void *file) {
    return ((const TableFile *)file)->table.line;
}

static Status read_up_to(void *file, uint64_t position, bool *has_ended, Error *error) {
    return read_rows(&((TableFile *)file)->table, position, has_ended, error);
}

static Status prepare_wave(void *context, uint64_t *end, Error *error) {
    TableFile *file = context;
    Source *source = file->table.source;
    file->wave_start = source_position(source);
    if (source_is_plain(source)) {
        *end = MAX(MIN(*end, source->size), file->wave_start);
        file->threads = pool_threads(file->rows.intake->relay.pool);
        return file->texts ? TRAJDB_OK : ALLOCATE(file->texts, file->threads, error);
    }
    const size_t length = *end - file->wave_start + OVERHANG_BYTES;
    TRY(source_make_room(source, 2 * length, error));
    TRY(source_fill(source, length, error));
    file->wave = source_unread(source);
    file->room = 2 * length;
    *end = MIN(*end, file->wave_start + file->wave.length);
    return TRAJDB_OK;
}

// Unpacking cannot be shared among threads, so it goes on while they parse.
static Status read_ahead(void *context, Error *error) {
    const TableFile *file = context;
    return source_is_plain(file->table.source) ? TRAJDB_OK
                                               : source_fill(file->table.source, file->room, error);
}

// The text from the byte before the piece on. The wave's first piece needs no such byte, since it starts a
// row.
static Status text_of_piece(const TableFile *file, const Piece *piece, unsigned worker, Text *text,
                            Error *error) {
    const uint64_t start = piece->start - (piece->number > 0);
    const size_t length = piece->end + OVERHANG_BYTES - start;
    if (file->texts) {
        TRY(source_read_at(file->table.source, start, length, &file->texts[worker], error));
        *text = (Text){file->texts[worker].items, file->texts[worker].count};
    } else {
        *text = (Text){file->wave.bytes + (start - file->wave_start),
                       MIN(length, file->wave.length - (start - file->wave_start))};
    }
    return TRAJDB_OK;
}

static Status read_piece(void *context, Piece *piece, unsigned worker, Error *error) {
    TableFile *file = context;
    Text text;
    TRY(text_of_piece(file, piece, worker, &text, error));
    if (piece->number > 0) {
        const char *before = text.bytes;
        text_take_line(&text);
        piece->start = MIN(piece->start - 1 + (uint64_t)(text.bytes - before), piece->end);
    }
    Source source;
    source_view(file->table.source, text, &source);
    Table table = {.source = &source, .line = 1, .rows = &piece->rows, .preamble = file->table.preamble};
    piece->rows.record = &table.record;
    piece->rows.intake->relay.lasting = text;
    bool has_ended = false;
    const Status status = read_rows(&table, piece->end - piece->start, &has_ended, error);
    csv_free(&table.record);
    TRY(status);
    // Only the whole table can tell whether a last row is a total, so such a piece gives its rows back.
    const bool ends_well = table.has_a_row && table.summary_line == 0;
    piece->end = piece->start + (ends_well ? source_position(&source) : 0);
    piece->line_count = table.line - 1;
    file->summary_labels[piece->number] = table.summary_label;
    return TRAJDB_OK;
}

static Status pass_piece(void *context, const Piece *piece, Error *error) {
    TableFile *file = context;
    file->table.line += piece->line_count;
    file->table.valid_bytes = 0;
    file->table.summary_line = 0;
    file->table.summary_label = file->summary_labels[piece->number];
    return source_skip_to(file->table.source, piece->end, error);
}

static const PieceReader PIECES = {.shortest = 8 << 10,
                                   .longest = 512 << 10,
                                   .position = position_of,
                                   .line = line_of,
                                   .prepare = prepare_wave,
                                   .read_ahead = read_ahead,
                                   .read_piece = read_piece,
                                   .pass_piece = pass_piece,
                                   .read_up_to = read_up_to};

// ---- The whole file ----

static Status read_table(TableFile *file, Error *error) {
    Table *table = &file->table;
    TRY(read_header(file, error));
    TRY(read_first_row(file, error));
    TRY(rows_read_all(table->rows, &PIECES, file, error));
    TRY(source_require_whole(table->source, error));
    if (table->summary_line > 0)
        return source_refuse(
            table->source, table->summary_line,
            "the last row seems to be a spreadsheet's total; remove it, or if it is a point, "
            "put its first cell in quotes",
            error);
    return rows_finish(table->rows, error);
}

Status table_read_as(Intake *intake, Source *source, const trajdb_ingest_options *options,
                     uint64_t first_line, Error *error) {
    TableFile file = {.table = {.source = source, .line = first_line, .rows = &file.rows},
                      .rows = {.intake = intake,
                               .options = options,
                               .is_table = true,
                               .record = &file.table.record,
                               .columns.are_attributes = intake->reads_attributes}};
    const Status status = read_table(&file, error);
    csv_free(&file.table.record);
    ARRAY_FREE(file.preamble);
    rows_free(&file.rows);
    for (size_t i = 0; file.texts && i < file.threads; i++)
        ARRAY_FREE(file.texts[i]);
    free(file.texts);
    return status;
}

Status table_read(Intake *intake, Source *source, Error *error) {
    return table_read_as(intake, source, intake->options, 1, error);
}
