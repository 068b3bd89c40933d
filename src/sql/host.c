#include "sql/host.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TICKS_A_SECOND = 20 };

Host *host_new(sqlite3 *connection) {
    Host *host = malloc(sizeof *host);
    if (host)
        *host = (Host){.connection = connection, .references = 1};
    return host;
}

Host *host_retain(Host *host) {
    host->references++;
    return host;
}

void host_release(void *context) {
    Host *host = context;
    if (--host->references > 0)
        return;
    trajdb_close(host->db);
    free(host);
}

static void log_note(void *context, const char *message) {
    (void)context;
    sqlite3_log(strncmp(message, "warning", 7) == 0 ? SQLITE_WARNING : SQLITE_NOTICE, "trajdb: %s", message);
}

// Before SQLite 3.41, the only way to learn of sqlite3_interrupt is to start a statement.
static int is_interrupted(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    Host *host = context;
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t tick = now.tv_sec * TICKS_A_SECOND + now.tv_nsec / (1000000000 / TICKS_A_SECOND);
    if (tick != host->last_tick)
        host->was_interrupted =
            sqlite3_exec(host->connection, "SELECT 1", NULL, NULL, NULL) == SQLITE_INTERRUPT;
    host->last_tick = tick;
    return host->was_interrupted;
}

trajdb_status host_run(Host *host, Work work, sqlite3_value **arguments, void *result, trajdb_error *error) {
    if (host->is_in_call) {
        *error = (trajdb_error){TRAJDB_BAD_DATABASE,
                                "reading trajdb's tables called trajdb again; has a view taken their place?"};
        return error->status;
    }
    host->is_in_call = true;
    host->was_interrupted = false;
    const trajdb_observer observer = {
        .size = sizeof observer, .context = host, .note = log_note, .progress = is_interrupted};
    trajdb_status status =
        host->db ? TRAJDB_OK : trajdb_open_connection(host->connection, &observer, &host->db, error);
    if (status == TRAJDB_OK)
        status = work(host->db, arguments, result, error);
    host->is_in_call = false;
    return status;
}

int sqlite_code_for(trajdb_status status) {
    return status == TRAJDB_NO_MEMORY     ? SQLITE_NOMEM
           : status == TRAJDB_INTERRUPTED ? SQLITE_INTERRUPT
           : status == TRAJDB_BUSY        ? SQLITE_BUSY
                                          : SQLITE_ERROR;
}
