// What the extension keeps for each connection that loads it.
#pragma once

#include <sqlite3ext.h>

#include "collect/collection.h"

SQLITE_EXTENSION_INIT3

// A database of the connection, which is opened at its first call.
typedef struct Schema {
    char *name;
    trajdb *db;
    struct Schema *next;
} Schema;

typedef struct Host {
    sqlite3 *connection;
    Schema *schemas;
    bool is_in_call, was_interrupted;
    int64_t last_tick; // at which that was looked into
    unsigned references;
} Host;

// With one reference; NULL if memory is short.
Host *host_new(sqlite3 *connection);
Host *host_retain(Host *host);
void host_release(void *context);

// It names the attached database to use.
#define DB_ARGUMENT "db"

// An argument of an SQL function, with the value that the statement gives it.
typedef struct Argument {
    const char *name; // an option's, DB_ARGUMENT, or any other for the id of a trajectory
    sqlite3_value *value;
} Argument;

// SQLite tracks the use of only so many columns of a table, and its result's columns are among them.
enum { MOST_ARGUMENTS = 48, MOST_IDS = 2 };

// The arguments of a call in the library's terms.
typedef struct Call {
    trajdb *db;
    const char *schema;
    const char *ids[MOST_IDS]; // an id is NULL if its argument is
    size_t id_count;
    bool id_is_a_condition; // so an unknown id gives no rows
    bool has_id_list;       // in the filter, from `id IN (...)`
    trajdb_settings *settings;
} Call;

// `result` is the function's own.
typedef trajdb_status (*Work)(const Call *call, void *result, trajdb_error *error);

// Reads the arguments, opens the database if that has not been done, and does the work. An option whose value
// is NULL takes its default.
trajdb_status host_run(Host *host, Work work, const Argument *arguments, size_t count, void *result,
                       trajdb_error *error);

// Holds a read lock on a database until the caller finalizes `*lock`.
trajdb_status host_lock(Host *host, const char *schema, sqlite3_stmt **lock, trajdb_error *error);

bool is_same_value(sqlite3_value *a, sqlite3_value *b);

// Fills the error, and returns its status.
trajdb_status fail(trajdb_error *error, trajdb_status status, const char *message);

int sqlite_code_for(trajdb_status status);
