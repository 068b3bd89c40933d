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

static void log_note(void *context, trajdb_note_level level, const char *message) {
    (void)context;
    sqlite3_log(level == TRAJDB_NOTE_WARNING ? SQLITE_WARNING : SQLITE_NOTICE, "trajdb: %s", message);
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

static void spell_option(void *context, const char *name, const char *value, char *text, size_t size) {
    (void)context;
    sqlite3_snprintf((int)size, text, value ? "`%s = %Q`" : "`%s`", name, value);
}

// Gives NULL for SQL's NULL.
static trajdb_status read_text(sqlite3_value *value, const char **text, trajdb_error *error) {
    const bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
    *text = is_null ? NULL : (const char *)sqlite3_value_text(value);
    *error = (trajdb_error){TRAJDB_OK, ""};
    if (!is_null && !*text)
        *error = (trajdb_error){TRAJDB_NO_MEMORY, "out of memory"};
    else if (!is_null && strlen(*text) != (size_t)sqlite3_value_bytes(value))
        *error = (trajdb_error){TRAJDB_BAD_ARGUMENT, "an argument has a NUL character"};
    return error->status;
}

static trajdb_status run_call(Host *host, Work work, const Argument *arguments, size_t count, void *result,
                              trajdb_error *error) {
    Call call = {0};
    trajdb_given_option given[MOST_ARGUMENTS];
    char numbers[MOST_ARGUMENTS][TRAJDB_VALUE_TEXT_SIZE];
    size_t given_count = 0;
    for (size_t i = 0; i < count; i++) {
        const trajdb_option *option = arguments[i].option;
        const char *text = numbers[i];
        // SQLite's own text of a number has only 15 digits.
        if (option && option->kind == TRAJDB_VALUE_NUMBER &&
            sqlite3_value_type(arguments[i].value) == SQLITE_FLOAT)
            trajdb_format_number(sqlite3_value_double(arguments[i].value), numbers[i]);
        else if (read_text(arguments[i].value, &text, error) != TRAJDB_OK)
            return error->status;
        if (!option)
            call.ids[call.id_count++] = text;
        else if (text)
            given[given_count++] = (trajdb_given_option){option->name, text};
    }
    const trajdb_observer observer = {.size = sizeof observer,
                                      .context = host,
                                      .progress = is_interrupted,
                                      .note_with_level = log_note,
                                      .spell_option = spell_option};
    trajdb_status status =
        host->db ? TRAJDB_OK : trajdb_open_connection(host->connection, &observer, &host->db, error);
    call.db = host->db;
    if (status == TRAJDB_OK)
        status = trajdb_settings_read(given, given_count, &observer, &call.settings, error);
    if (status == TRAJDB_OK)
        status = work(&call, result, error);
    trajdb_settings_free(call.settings);
    return status;
}

trajdb_status host_run(Host *host, Work work, const Argument *arguments, size_t count, void *result,
                       trajdb_error *error) {
    if (host->is_in_call) {
        *error = (trajdb_error){TRAJDB_BAD_DATABASE,
                                "reading trajdb's tables called trajdb again; has a view taken their place?"};
        return error->status;
    }
    host->is_in_call = true;
    host->was_interrupted = false;
    const trajdb_status status = run_call(host, work, arguments, count, result, error);
    host->is_in_call = false;
    return status;
}

int sqlite_code_for(trajdb_status status) {
    return status == TRAJDB_NO_MEMORY     ? SQLITE_NOMEM
           : status == TRAJDB_INTERRUPTED ? SQLITE_INTERRUPT
           : status == TRAJDB_BUSY        ? SQLITE_BUSY
                                          : SQLITE_ERROR;
}
