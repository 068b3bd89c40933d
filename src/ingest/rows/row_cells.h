// The cells of the row in hand, by their roles.
#pragma once

#include "ingest/rows/rows.h"

static inline bool has_role(const Rows *rows, Role role) {
    return rows->columns.roles[role].count > 0;
}

static inline Text cell_of(const Rows *rows, Role role, size_t index) {
    return rows->cells[rows->columns.roles[role].columns[index]];
}

static inline bool is_typed(const Rows *rows, uint32_t column) {
    return rows->typed_cells && rows->typed_cells[column].is_typed;
}

static inline Text column_name(const Rows *rows, Role role, size_t index) {
    return strings_at(&rows->columns.names, rows->columns.roles[role].columns[index]);
}

// Puts the role's first column into the message of a bad row.
static inline Status in_column(const Rows *rows, Role role, Status status, Error *error) {
    if (status == TRAJDB_BAD_INPUT && !rows->intake->has_failed)
        error_prefix(error, "%s '%s': ", rows->is_table ? "column" : "property",
                     excerpt(column_name(rows, role, 0)).string);
    return status;
}

// The cell of a units row that stands under a column of the role, or the column's name if `units` is NULL.
typedef struct Heading {
    const Text *units;
    size_t unit_count;
} Heading;

static inline Text heading_of(const Rows *rows, Heading heading, Role role, size_t index) {
    const uint32_t column = rows->columns.roles[role].columns[index];
    return !heading.units                ? column_name(rows, role, index)
           : column < heading.unit_count ? heading.units[column]
                                         : text_of("");
}

// A failure of the whole file, which has no one line.
#define REFUSE_FILE(rows, error, format, ...)                                                                \
    FAIL(error, TRAJDB_BAD_INPUT, "%s: " format, (rows)->intake->file.source->name, __VA_ARGS__)
