// Running SQL in a store's transaction, with SQLite's errors in trajdb's words.
#pragma once

#include "store/state.h"

// TRAJDB_OK for SQLITE_OK, SQLITE_ROW and SQLITE_DONE.
Status sql_check(Store *store, int code, Error *error);

// Fails with a message that names the store's `added_index` as what stops a change.
Status refuse_for_index(Store *store, const char *cause, Error *error);

// This needs a `Store *store` and an `Error *error` in scope.
#define SQL_TRY(call) TRY(sql_check(store, (call), error))

// The name that the file has in the connection.
const char *sql_schema(const Store *store);

// Appends SQL of trajdb's own, in which " main." stands for that name.
void sql_append(const Store *store, sqlite3_str *text, const char *fixed);

// Frees the text, and returns an SQLite code. The caller finalizes the statement.
int sql_prepare(Store *store, sqlite3_str *text, sqlite3_stmt **statement);

// A statement, reset, that lives to the end of the transaction. `text` must be a constant, and is as for
// sql_append.
Status sql_statement(Store *store, const char *text, sqlite3_stmt **statement, Error *error);

// Runs a statement that gives no rows and resets it.
Status sql_run(Store *store, sqlite3_stmt *statement, Error *error);

// Runs a constant statement once for each value of its one parameter.
Status sql_run_for_each(Store *store, const char *text, const StringList *values, Error *error);

Status sql_execute(Store *store, const char *text, Error *error);
Status sql_integer(Store *store, const char *text, int64_t *value, Error *error);

// A column of the current row as bytes, which live until the statement moves on. NULL is no bytes.
Status sql_bytes(Store *store, sqlite3_stmt *row, int column, Text *bytes, Error *error);

typedef Status (*RowVisitor)(void *context, sqlite3_stmt *row, Error *error);

Status sql_each_row(Store *store, const char *text, RowVisitor visit, void *context, Error *error);

Status sql_visit_rows(Store *store, sqlite3_stmt *select, RowVisitor visit, void *context, Error *error);

// As sql_each_row, given a table's scan in both directions. If damage ends the first, the second gets the
// rows beyond it, and perhaps some again; the call then fails with that damage.
Status sql_salvage_rows(Store *store, const char *ascending, const char *descending, RowVisitor visit,
                        void *context, Error *error);

// SQLite's own check of the file's structure, or of trajdb's tables if it cannot check one of the user's.
Status sql_check_structure(Store *store, Error *error);
