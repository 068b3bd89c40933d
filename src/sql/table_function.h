// A table-valued function, as one of SQLite's eponymous virtual tables.
#pragma once

#include "sql/host.h"

enum { MOST_POSITIONAL_ARGUMENTS = 7 };

// Its arguments are hidden columns. The positional arguments come first, and a name among them that is no
// option's is an id. They are followed by the call's other options, which are given by name in WHERE.
typedef struct TableFunction {
    const char *name;
    trajdb_call call;
    trajdb_result result;
    Work work; // starts and fills a Collection
    const char *positional[MOST_POSITIONAL_ARGUMENTS + 1];
} TableFunction;

// Returns an SQLite code. `function` must last.
int table_function_register(Host *host, const TableFunction *function);
