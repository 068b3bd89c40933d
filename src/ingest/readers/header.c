#include "ingest/readers/header.h"

#include <inttypes.h>

#include "ingest/cells/position.h"

enum { LINES_SEARCHED = 100, BYTES_SEARCHED = 4 << 20 };

static const char SEPARATORS[] = {',', ';', '\t', '|'};

typedef struct Search {
    Source *source;
    const trajdb_ingest_options *options;
    CsvRecord *record;
    TableLayout *layout;
    Columns *columns;

    // The line with the most cells, for the message if nothing is found.
    Text widest;
    uint64_t widest_number;
    size_t most_cells;
} Search;

static Status assign_columns(const Search *search, Error *error) {
    const CsvRecord *names = search->record;
    const Status status =
        columns_assign(search->columns, names->cells.items, names->cells.count, search->options, error);
    if (status != TRAJDB_OK)
        error_prefix(error, "%s: ", search->source->name);
    return status;
}

static Status parse_at(const Search *search, Text rest, char separator, Error *error) {
    return csv_parse(search->record, rest, source_ended(search->source), separator, error);
}

static bool is_a_header(const Search *search) {
    const CsvRecord *record = search->record;
    return record->shape == CSV_WHOLE && (search->columns->are_attributes ? names_an_id : names_a_position)(
                                             record->cells.items, record->cells.count, search->options);
}

static Status no_header(const Search *search, Text searched, Error *error) {
    const Source *source = search->source;
    const trajdb_ingest_options *options = search->options;
    if (search->most_cells >= MAX_COLUMNS && !memchr(searched.bytes, '\0', searched.length))
        return source_refuse(source, search->widest_number, "the row is past the limit of 10,000 columns",
                             error);
    search->layout->has_no_header = true;
    TRY(source_require_text(source, searched, 1, error));
    if (search->most_cells == 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no %s: it is empty", source->name,
                    search->columns->are_attributes ? "rows" : "points");
    const Text shown = {search->widest.bytes, MIN(search->widest.length, 400)};
    if (search->columns->are_attributes)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s: no header has an id and another column; line %" PRIu64
                    " is '%.*s'. Name the id with ⟦id⟧",
                    source->name, search->widest_number, (int)text_valid_length(shown), shown.bytes);
    const char *one_cell = options->position ? options->position : options->geometry;
    if (one_cell)
        error_set(error, TRAJDB_BAD_INPUT, "no header has a '%s' column", one_cell);
    else
        error_set(error, TRAJDB_BAD_INPUT, "no header has both a '%s' and a '%s' column",
                  options->lat ? options->lat : "lat", options->lon ? options->lon : "lon");
    const Error cause = *error;
    return FAIL(error, TRAJDB_BAD_INPUT,
                "%s: %s; line %" PRIu64 " is '%.*s'. Name them with ⟦lat⟧ and ⟦lon⟧, ⟦position⟧ or "
                "⟦geometry⟧, or, if there is no header, name all with ⟦columns⟧",
                source->name, cause.message, search->widest_number, (int)text_valid_length(shown),
                shown.bytes);
}

static bool has_both_or_neither(Text text, char one, char other) {
    return !memchr(text.bytes, one, text.length) == !memchr(text.bytes, other, text.length);
}

// Leaves the separator 0 if the line is no header. A name with a unit may seem to be one under several, as in
// "position (lat, lon);time": the one that cuts outside brackets is meant.
static Status try_line(Search *search, Text from_here, Text line, uint64_t number, Error *error) {
    size_t most_names = 0;
    for (size_t i = 0; i < sizeof SEPARATORS && line.length > 0; i++) {
        TRY(parse_at(search, from_here, SEPARATORS[i], error));
        const size_t count = search->record->cells.count;
        if (count > search->most_cells) {
            search->widest = line;
            search->widest_number = number;
            search->most_cells = count;
        }
        size_t names = 0;
        const Text *cells = search->record->cells.items;
        for (size_t j = 0; j < count; j++)
            names += has_both_or_neither(cells[j], '(', ')') && has_both_or_neither(cells[j], '[', ']');
        if (names + 1 > most_names && is_a_header(search)) {
            most_names = names + 1;
            search->layout->separator = SEPARATORS[i];
        }
    }
    return TRAJDB_OK;
}

static Status find_header(Search *search, Error *error) {
    TableLayout *layout = search->layout;
    const Text all = source_unread(search->source);
    Text rest = all;
    for (uint64_t number = 1; number <= LINES_SEARCHED && rest.length > 0; number++) {
        const Text from_here = rest;
        TRY(try_line(search, from_here, text_take_line(&rest), number, error));
        if (layout->separator == '\0')
            continue;
        TRY(parse_at(search, from_here, layout->separator, error));
        TRY(source_require_text(search->source, text_between(all.bytes, text_end(search->record->raw)), 1,
                                error));
        layout->first_line = number + search->record->line_count;
        layout->preamble = text_between(all.bytes, text_end(search->record->raw));
        source_consume_to(search->source, text_end(search->record->raw));
        return assign_columns(search, error);
    }
    // Where the bytes ran out, the last character may be unfinished.
    const size_t spare =
        rest.length == 0 && !source_ended(search->source) && text_valid_length(all) + 4 > all.length
            ? all.length - text_valid_length(all)
            : 0;
    return no_header(search, text_between(all.bytes, rest.bytes - spare), error);
}

static bool gives_a_position(const CsvRecord *record, const Columns *columns) {
    const RoleColumns *roles = columns->roles;
    if (record->shape != CSV_WHOLE || record->cells.count < strings_count(&columns->names))
        return false;
    // Under another separator, a position or a geometry would be cut up.
    if (roles[ROLE_LAT].count == 0)
        return record->cells.count == strings_count(&columns->names);
    Error ignored;
    double degrees = 0;
    return degrees_parse(record->cells.items[roles[ROLE_LAT].columns[0]], "ns", &degrees, &ignored) ==
               TRAJDB_OK &&
           degrees_parse(record->cells.items[roles[ROLE_LON].columns[0]], "ew", &degrees, &ignored) ==
               TRAJDB_OK;
}

// With no header to go by, the separator is the first under which a row gives a position.
static Status use_given_names(Search *search, Error *error) {
    CsvRecord *record = search->record;
    TRY(csv_parse(record, text_of(search->options->columns), true, ',', error));
    if (!is_a_header(search))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦columns⟧ must name %s",
                    search->columns->are_attributes
                        ? "an id and an attribute, as in id,type"
                        : "lat and lon, a position or a geometry, as in id,time,lat,lon");
    TRY(assign_columns(search, error));
    search->layout->separator = SEPARATORS[0];

    // If no row gives one, the error about the first will be clearest under the separator that cuts the most.
    Text rest = source_unread(search->source);
    for (size_t number = 1; number <= LINES_SEARCHED && rest.length > 0; number++, text_take_line(&rest)) {
        for (size_t i = 0; i < sizeof SEPARATORS; i++) {
            // A decimal comma is no separator, so for a position in one cell the comma comes last.
            const char separator =
                SEPARATORS[search->columns->roles[ROLE_LAT].count > 0 ? i : (i + 1) % sizeof SEPARATORS];
            TRY(parse_at(search, rest, separator, error));
            const bool found = gives_a_position(record, search->columns);
            if (found || record->cells.count > search->most_cells)
                search->layout->separator = separator;
            if (found)
                return TRAJDB_OK;
            search->most_cells = MAX(search->most_cells, record->cells.count);
        }
    }
    return TRAJDB_OK;
}

Status header_read(Source *source, const trajdb_ingest_options *options, CsvRecord *record,
                   TableLayout *layout, Columns *columns, Error *error) {
    Search search = {
        .source = source, .options = options, .record = record, .layout = layout, .columns = columns};
    TRY(source_fill(source, BYTES_SEARCHED, error));
    return (options->columns ? use_given_names : find_header)(&search, error);
}
