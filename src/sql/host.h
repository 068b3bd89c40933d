// What the extension keeps for each connection that loads it.
#pragma once

#include <sqlite3ext.h>

#include "collect/collection.h"

SQLITE_EXTENSION_INIT3

typedef struct Host {
    sqlite3 *connection;
    trajdb *db; // opened at the first call
    bool is_in_call, was_interrupted;
    int64_t last_tick; // at which that was looked into
    unsigned references;
} Host;

// With one reference; NULL if memory is short.
Host *host_new(sqlite3 *connection);
Host *host_retain(Host *host);
void host_release(void *context);

enum { MOST_ARGUMENTS = 7 };

// An argument that was left out is a null pointer. `result` is the function's own.
typedef trajdb_status (*Work)(trajdb *db, sqlite3_value **arguments, void *result, trajdb_error *error);

trajdb_status host_run(Host *host, Work work, sqlite3_value **arguments, void *result, trajdb_error *error);

int sqlite_code_for(trajdb_status status);
