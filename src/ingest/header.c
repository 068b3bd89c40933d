#include "ingest/header.h"

#include <inttypes.h>

#include "ingest/position.h"

enum { LINES_SEARCHED = 100, BYTES_SEARCHED = 4 << 20 };

static const char SEPARATORS[] = {',', ';', '\t', '|'};

Status require_utf8(const Source *source, Text text, uint64_t line, Error *error) {
    const size_t valid = text_valid_length(text);
    if (valid == text.length)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT,
                "%s:%" PRIu64 ": byte 0x%02X is not UTF-8 text; save or unpack the file as CSV in UTF-8",
                source->name, line + count_line_endings((Text){text.bytes, valid}),
                (unsigned char)text.bytes[valid]);
}

// Takes a line and its ending from `rest`, and returns the line.
static Text take_line(Text *rest) {
    size_t length = 0;
    while (length < rest->length && rest->bytes[length] != '\n' && rest->bytes[length] != '\r')
        length++;
    const Text line = {rest->bytes, length};
    *rest = (Text){rest->bytes + length, rest->length - length};
    text_take_prefix(rest, "\r");
    text_take_prefix(rest, "\n");
    return line;
}

static Status assign_columns(const Source *source, const trajdb_ingest_options *options,
                             const CsvRecord *names, TableLayout *layout, Error *error) {
    const Status status =
        columns_assign(&layout->columns, names->cells.items, names->cells.count, options, error);
    if (status != TRAJDB_OK)
        error_prefix(error, "%s: ", source->name);
    return status;
}

// What the search saw, for the message if it finds nothing.
typedef struct Widest {
    Text line;
    uint64_t number;
    size_t cell_count;
} Widest;

static Status no_header(const Source *source, const trajdb_ingest_options *options, Widest widest,
                        Error *error) {
    if (widest.cell_count == 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no points: it is empty", source->name);
    if (widest.cell_count >= CSV_MAX_COLUMNS)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s:%" PRIu64 ": the row is past the limit of 10,000 columns",
                    source->name, widest.number);
    const Text shown = {widest.line.bytes, MIN(widest.line.length, 400)};
    return FAIL(error, TRAJDB_BAD_INPUT,
                "%s: no header has both a '%s' and a '%s' column; line %" PRIu64 " is '%.*s'. Name them with "
                "--lat and --lon, or, if there is no header, name all with --columns",
                source->name, options->lat ? options->lat : "lat", options->lon ? options->lon : "lon",
                widest.number, (int)text_valid_length(shown), shown.bytes);
}

static Status find_header(Source *source, const trajdb_ingest_options *options, CsvRecord *record,
                          TableLayout *layout, Error *error) {
    const Text all = source_unread(source);
    Text rest = all;
    Widest widest = {0};
    for (uint64_t number = 1; number <= LINES_SEARCHED && rest.length > 0; number++) {
        const Text from_here = rest;
        const Text line = take_line(&rest);
        for (size_t i = 0; i < sizeof SEPARATORS && line.length > 0; i++) {
            TRY(csv_parse(record, from_here, source->ended, SEPARATORS[i], error));
            if (record->cells.count > widest.cell_count)
                widest = (Widest){line, number, record->cells.count};
            if (record->shape != CSV_WHOLE ||
                !names_a_position(record->cells.items, record->cells.count, options))
                continue;
            TRY(require_utf8(source, text_between(all.bytes, text_end(record->raw)), 1, error));
            layout->separator = SEPARATORS[i];
            layout->first_line = number + record->line_count;
            source_consume_to(source, text_end(record->raw));
            return assign_columns(source, options, record, layout, error);
        }
    }
    TRY(require_utf8(source, text_between(all.bytes, rest.bytes), 1, error));
    return no_header(source, options, widest, error);
}

static bool gives_a_position(const CsvRecord *record, const Columns *columns) {
    Error ignored;
    double degrees = 0;
    return record->shape == CSV_WHOLE && record->cells.count >= strings_count(&columns->names) &&
           degrees_parse(record->cells.items[columns->roles[ROLE_LAT].columns[0]], "ns", &degrees,
                         &ignored) == TRAJDB_OK &&
           degrees_parse(record->cells.items[columns->roles[ROLE_LON].columns[0]], "ew", &degrees,
                         &ignored) == TRAJDB_OK;
}

// With no header to go by, the separator is the first under which a row gives a position.
static Status use_given_names(Source *source, const trajdb_ingest_options *options, CsvRecord *record,
                              TableLayout *layout, Error *error) {
    TRY(csv_parse(record, text_of(options->columns), true, ',', error));
    if (record->shape != CSV_WHOLE || !names_a_position(record->cells.items, record->cells.count, options))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "--columns must name lat and lon, as in id,time,lat,lon");
    TRY(assign_columns(source, options, record, layout, error));
    layout->first_line = 1;
    layout->separator = SEPARATORS[0];

    // If no row gives one, the error about the first will be clearest under the separator that cuts the most.
    size_t most_cells = 0;
    Text rest = source_unread(source);
    for (size_t number = 1; number <= LINES_SEARCHED && rest.length > 0; number++, take_line(&rest)) {
        for (size_t i = 0; i < sizeof SEPARATORS; i++) {
            TRY(csv_parse(record, rest, source->ended, SEPARATORS[i], error));
            const bool found = gives_a_position(record, &layout->columns);
            if (found || record->cells.count > most_cells)
                layout->separator = SEPARATORS[i];
            if (found)
                return TRAJDB_OK;
            most_cells = MAX(most_cells, record->cells.count);
        }
    }
    return TRAJDB_OK;
}

Status header_read(Source *source, const trajdb_ingest_options *options, CsvRecord *record,
                   TableLayout *layout, Error *error) {
    TRY(source_fill(source, BYTES_SEARCHED, error));
    Text start = source_unread(source);
    text_take_prefix(&start, "\uFEFF");
    source_consume_to(source, start.bytes);
    return (options->columns ? use_given_names : find_header)(source, options, record, layout, error);
}
