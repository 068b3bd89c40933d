// A table-valued function, as one of SQLite's eponymous virtual tables.
#pragma once

#include "sql/host.h"

enum { MOST_POSITIONAL_ARGUMENTS = 7, MOST_OPTIONAL_COLUMNS = 2 };

// Its arguments are hidden columns. The positional arguments come first, and a name among them that is no
// option's is an id. They are followed by the call's other options and by `db`, which are given by name in
// WHERE.
typedef struct TableFunction {
    const char *name;
    unsigned call; // a bit of trajdb_call, or 0 for no options
    trajdb_result result;
    Work work; // starts and fills a Collection
    const char *positional[MOST_POSITIONAL_ARGUMENTS + 1];
    // The columns that tell a row from any other, also in another call. `trajdb_point` counts the rows that
    // have the same first column.
    const char *key;
    // The result's columns that only an option brings. They are hidden, and are NULL without that option.
    const char *optional_columns[MOST_OPTIONAL_COLUMNS];
    bool takes_id_lists; // `id IN (...)` becomes a part of the filter
    bool is_lazy;        // it has no k, but is asked for more rows as they are fetched
} TableFunction;

// Returns an SQLite code. `function` must last.
int table_function_register(Host *host, const TableFunction *function);
