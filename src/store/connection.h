// The SQLite connection: transactions, the file's identity, and SQLite's errors in trajdb's words.
#pragma once

#include <sqlite3.h>

#include "store/store.h"

struct Store {
    char *path;
    sqlite3 *sql; // NULL until there is a file
    Monitor *monitor;
    bool wait_interrupted;
};

// TRAJDB_OK for SQLITE_OK, SQLITE_ROW and SQLITE_DONE.
Status sql_check(Store *store, int code, Error *error);

// The caller finalizes `*statement`.
Status sql_prepare(Store *store, const char *text, sqlite3_stmt **statement, Error *error);

// Runs a statement that gives no rows and resets it.
Status sql_run(Store *store, sqlite3_stmt *statement, Error *error);

#define DAMAGED(store, what, error)                                                                          \
    FAIL(error, TRAJDB_BAD_DATABASE, "%s is damaged: %s; restore it from a backup", (store)->path, (what))

// Follow either with store_end, after a failure too.
Status store_begin_read(Store *store, Error *error);
// Creates the file and the tables if need be, and says so in `*created`.
Status store_begin_write(Store *store, bool *created, Error *error);

// Commits if `status` is TRAJDB_OK and otherwise rolls back. Returns the outcome.
Status store_end(Store *store, Status status, Error *error);
