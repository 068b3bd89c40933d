// A result gathered into columns, for the front ends that hand it over whole: Python and SQL.
#pragma once

#include "trajdb.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof(__typeof__(*(fixed_array))))

// The cells of one column. Texts follow each other, each with its NUL, and a number takes eight bytes. A
// datum is a byte for its type, and then such a text or number.
typedef struct Values {
    char *bytes;
    size_t length, capacity;
} Values;

// A zeroed collection has no columns, and may be freed.
typedef struct Collection {
    trajdb_rows rows; // pass it to the call, with the result's trajdb_rows_of_* function
    size_t row_count;
    bool is_out_of_memory;
    Values columns[TRAJDB_MOST_COLUMNS];
} Collection;

static inline bool holds_text(const trajdb_heading *heading) {
    return heading->type == TRAJDB_CELL_TEXT || heading->type == TRAJDB_CELL_OPTIONAL_TEXT;
}

// Reads the cell at `*cell` as a datum, and moves on to the next cell. A time is an integer.
trajdb_datum take_cell(const trajdb_heading *heading, const char **cell);

// Starts an empty collection, with the columns that trajdb_rows_start gives. It must not be moved afterwards.
void collection_start(Collection *collection, trajdb_result result, const trajdb_query_options *options);

// Returns the outcome of a call that collected, which the collection may have stopped for lack of memory.
trajdb_status collection_status(const Collection *collection, trajdb_status status, trajdb_error *error);

// Leaves the collection zeroed.
void collection_free(Collection *collection);
