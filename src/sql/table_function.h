// A table-valued function, as one of SQLite's eponymous virtual tables.
#pragma once

#include "sql/host.h"

typedef struct TableFunction {
    const char *name;
    const Heading *layout;
    Work work;                                 // into a Collection
    const char *arguments[MOST_ARGUMENTS + 1]; // which are hidden columns too
} TableFunction;

// Returns an SQLite code. `function` must last.
int table_function_register(Host *host, const TableFunction *function);
