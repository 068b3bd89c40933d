#include "ingest/readers/stray_quotes.h"

#include "ingest/cells/position.h"

typedef struct PlainLine {
    size_t cells;
    bool has_a_position;
} PlainLine;

static bool has_role_at(const Columns *columns, Role role, size_t column) {
    return columns->roles[role].count > 0 && columns->roles[role].columns[0] == column;
}

static PlainLine cut_plainly(Text line, char separator, const Columns *columns) {
    PlainLine found = {0, true};
    for (Text cell; text_take_field(&line, separator, &cell); found.cells++) {
        Error ignored;
        double degrees = 0;
        if (has_role_at(columns, ROLE_LAT, found.cells) || has_role_at(columns, ROLE_LON, found.cells))
            found.has_a_position &=
                degrees_parse(text_trim(cell), has_role_at(columns, ROLE_LAT, found.cells) ? "ns" : "ew",
                              &degrees, &ignored) == TRAJDB_OK;
        if (has_role_at(columns, ROLE_POSITION, found.cells) ||
            has_role_at(columns, ROLE_GEOMETRY, found.cells))
            found.has_a_position &= text_has_digit(cell);
    }
    return found;
}

bool quotes_swallow_rows(const CsvRecord *record, char separator, const Columns *columns) {
    const size_t expected = strings_count(&columns->names);
    size_t quoted = 0;
    for (size_t i = 0; i < record->cells.count; i++)
        quoted += csv_is_quoted(record, record->cells.items[i]);
    Text rest = record->raw;
    if (quoted > 1 || memmem(rest.bytes, rest.length, "\"\"", 2) ||
        cut_plainly(text_take_line(&rest), separator, columns).cells < expected)
        return false;
    while (rest.length > 0) {
        const PlainLine line = cut_plainly(text_take_line(&rest), separator, columns);
        if (line.cells >= expected && line.has_a_position)
            return true;
    }
    return false;
}
