// Reads a table function. These are the methods of SQLite's module that take a cursor.
#pragma once

#include "sql/table.h"

int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
int cursor_close(sqlite3_vtab_cursor *base);
int cursor_start(sqlite3_vtab_cursor *base, int plan_number, const char *plan, int count,
                 sqlite3_value **values);
int cursor_next(sqlite3_vtab_cursor *base);
int cursor_is_at_end(sqlite3_vtab_cursor *base);
int cursor_give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
