// Opening the file for one transaction, and telling whether it is ours.
#pragma once

#include "store/sqlite_api.h"
#include "store/store.h"

struct Store {
    char *full_path; // which a change of folder does not affect
    char *path;      // its end, as the user wrote it
    Monitor *monitor;
    sqlite3 *borrowed; // or NULL

    // Of the transaction.
    sqlite3 *sql;
    ARRAY(struct Prepared {
        const char *text;
        sqlite3_stmt *statement;
    }) prepared;
    unsigned waited_ms;
    bool wait_interrupted;
    bool is_refused;                        // with a message that is complete, unlike that of DAMAGED
    bool is_new;                            // this transaction has made the tables
    Excerpt unread_definition, added_index; // see schema.h; empty if there is none
};

// Fails with what is wrong. store_end adds the file's name and the remedy.
#define DAMAGED(error, ...) FAIL(error, TRAJDB_BAD_DATABASE, __VA_ARGS__)

// Turns such a failure into one that says that no trajectory can be read.
Status store_beyond_saving(Store *store, Error *error);

typedef enum Access {
    ACCESS_READ,
    ACCESS_SALVAGE, // reads on in a file that is cut short
    ACCESS_WRITE,
    ACCESS_CREATE, // writes, and first makes the file and the tables if need be
} Access;

// Fails for a borrowed connection.
Status store_require_own_file(const Store *store, Error *error);

// Follow it with store_end, after a failure too.
Status store_begin(Store *store, Access access, Error *error);

// Commits and closes the file ahead of store_end, for a caller with work left that does not need it.
Status store_commit(Store *store, Error *error);

// Commits if `status` is TRAJDB_OK and otherwise rolls back. Returns the outcome.
Status store_end(Store *store, Status status, Error *error);

// The bytes that the file should have. Fails if it has fewer.
Status store_measure(Store *store, int64_t *bytes, Error *error);
