// What the files of the store know about an open database and its transaction.
#pragma once

#include "store/sqlite_api.h"
#include "store/store.h"

struct Store {
    char *full_path; // which a change of folder does not affect
    char *path;      // its end, as the user wrote it
    Monitor *monitor;
    StoreUse use;
    sqlite3 *borrowed;   // or NULL
    char *schema;        // the name under which that connection has attached the file; NULL for "main"
    struct Cache *cache; // or NULL until it is first wanted

    // Of the transaction.
    sqlite3 *sql;
    ARRAY(struct Prepared {
        const char *text;
        sqlite3_stmt *statement;
    }) prepared;
    unsigned version; // of the format, as the file is marked
    unsigned waited_ms;
    bool wait_interrupted;
    bool is_refused;                        // with a message that is complete, unlike that of DAMAGED
    bool is_new;                            // this transaction has made the tables
    Excerpt unread_definition, added_index; // see schema.h; empty if there is none
};

// Fails with what is wrong. store_end adds the file's name and the remedy.
#define DAMAGED(error, ...) FAIL(error, TRAJDB_BAD_DATABASE, __VA_ARGS__)
