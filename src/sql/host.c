#include "sql/host.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TICKS_A_SECOND = 20 };

// See docs/format.md.
enum { APPLICATION_ID = 0x74726A64 };

trajdb_status fail(trajdb_error *error, trajdb_status status, const char *message) {
    error->status = status;
    sqlite3_snprintf(sizeof error->message, error->message, "%s", message);
    return status;
}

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
    while (host->schemas) {
        Schema *schema = host->schemas;
        host->schemas = schema->next;
        trajdb_close(schema->db);
        free(schema->name);
        free(schema);
    }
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

static trajdb_observer observer_of(Host *host) {
    return (trajdb_observer){.size = sizeof(trajdb_observer),
                             .context = host,
                             .progress = is_interrupted,
                             .note_with_level = log_note,
                             .spell_option = spell_option};
}

// ---- Databases ----

static trajdb_status check(const Host *host, int code, trajdb_error *error) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return TRAJDB_OK;
    return fail(error,
                code == SQLITE_NOMEM           ? TRAJDB_NO_MEMORY
                : code == SQLITE_INTERRUPT     ? TRAJDB_INTERRUPTED
                : (code & 0xFF) == SQLITE_BUSY ? TRAJDB_BUSY
                                               : TRAJDB_BAD_DATABASE,
                code == SQLITE_NOMEM ? "out of memory" : sqlite3_errmsg(host->connection));
}

// The format has one %w, for the schema. The caller finalizes the statement, which stands at its first row.
static trajdb_status start_statement(Host *host, const char *format, const char *schema,
                                     sqlite3_stmt **statement, trajdb_error *error) {
    char *text = sqlite3_mprintf(format, schema);
    const int code = text ? sqlite3_prepare_v2(host->connection, text, -1, statement, NULL) : SQLITE_NOMEM;
    sqlite3_free(text);
    return check(host, code == SQLITE_OK ? sqlite3_step(*statement) : code, error);
}

trajdb_status host_lock(Host *host, const char *schema, sqlite3_stmt **lock, trajdb_error *error) {
    return start_statement(host, "SELECT count(*) FROM \"%w\".sqlite_master", schema, lock, error);
}

static Schema *find_schema(const Host *host, const char *name) {
    Schema *schema = host->schemas;
    while (schema && sqlite3_stricmp(schema->name, name) != 0)
        schema = schema->next;
    return schema;
}

static trajdb_status open_schema(Host *host, const char *name, Schema **found, trajdb_error *error) {
    *found = find_schema(host, name);
    if (*found && sqlite3_txn_state(host->connection, name) >= 0)
        return TRAJDB_OK;
    const trajdb_observer observer = observer_of(host);
    Schema opened = {.next = host->schemas};
    if (trajdb_open_attached(host->connection, name, &observer, &opened.db, error) != TRAJDB_OK)
        return error->status;
    opened.name = strdup(name);
    *found = opened.name ? malloc(sizeof opened) : NULL;
    if (!*found) {
        free(opened.name);
        trajdb_close(opened.db);
        return fail(error, TRAJDB_NO_MEMORY, "out of memory");
    }
    **found = opened;
    host->schemas = *found;
    return TRAJDB_OK;
}

// Leaves `*found` alone unless the database is trajdb's.
static trajdb_status consider(Host *host, const char *name, Schema **found, trajdb_error *error) {
    sqlite3_stmt *mark = NULL;
    const trajdb_status status = start_statement(host, "PRAGMA \"%w\".application_id", name, &mark, error);
    const bool is_ours = status == TRAJDB_OK && sqlite3_column_int(mark, 0) == APPLICATION_ID;
    sqlite3_finalize(mark);
    if (is_ours && *found)
        return fail(error, TRAJDB_BAD_ARGUMENT,
                    "several trajdb files are attached; name one, as in `db = 'ships'`");
    return is_ours ? open_schema(host, name, found, error) : status;
}

// The main database if that is trajdb's, and otherwise the only attached database that is.
static trajdb_status open_default_schema(Host *host, Schema **found, trajdb_error *error) {
    *found = find_schema(host, "main");
    if (*found)
        return TRAJDB_OK;
    sqlite3_stmt *list = NULL;
    trajdb_status status = start_statement(host, "PRAGMA \"%w\".database_list", "main", &list, error);
    for (int code = SQLITE_ROW; status == TRAJDB_OK && code == SQLITE_ROW && !find_schema(host, "main");) {
        const char *name = (const char *)sqlite3_column_text(list, 1);
        status = name ? consider(host, name, found, error) : check(host, SQLITE_NOMEM, error);
        code = status == TRAJDB_OK ? sqlite3_step(list) : SQLITE_DONE;
        status = status == TRAJDB_OK ? check(host, code, error) : status;
    }
    sqlite3_finalize(list);
    // Opening the main database says what is wrong with it.
    return status == TRAJDB_OK && !*found ? open_schema(host, "main", found, error) : status;
}

// ---- Calls ----

bool is_same_value(sqlite3_value *a, sqlite3_value *b) {
    if (sqlite3_value_type(a) != sqlite3_value_type(b))
        return false;
    if (sqlite3_value_type(a) == SQLITE_NULL)
        return true;
    const void *a_text = sqlite3_value_text(a);
    const void *b_text = sqlite3_value_text(b);
    return a_text && b_text && sqlite3_value_bytes(a) == sqlite3_value_bytes(b) &&
           memcmp(a_text, b_text, (size_t)sqlite3_value_bytes(a)) == 0 &&
           sqlite3_value_double(a) == sqlite3_value_double(b);
}

// Gives NULL for SQL's NULL.
static trajdb_status read_text(sqlite3_value *value, const char **text, trajdb_error *error) {
    const bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
    *text = is_null ? NULL : (const char *)sqlite3_value_text(value);
    if (!is_null && !*text)
        return fail(error, TRAJDB_NO_MEMORY, "out of memory");
    if (!is_null && strlen(*text) != (size_t)sqlite3_value_bytes(value))
        return fail(error, TRAJDB_BAD_ARGUMENT, "an argument has a NUL character");
    return TRAJDB_OK;
}

static trajdb_status run_call(Host *host, Work work, const Argument *arguments, size_t count, void *result,
                              trajdb_error *error) {
    Call call = {0};
    trajdb_given_option given[MOST_ARGUMENTS];
    char numbers[MOST_ARGUMENTS][TRAJDB_VALUE_TEXT_SIZE];
    size_t given_count = 0;
    for (size_t i = 0; i < count; i++) {
        const trajdb_option *option = trajdb_option_named(arguments[i].name);
        const char *text = numbers[i];
        // SQLite's own text of a number has only 15 digits.
        if (option && option->kind == TRAJDB_VALUE_NUMBER &&
            sqlite3_value_type(arguments[i].value) == SQLITE_FLOAT)
            trajdb_format_number(sqlite3_value_double(arguments[i].value), numbers[i]);
        else if (read_text(arguments[i].value, &text, error) != TRAJDB_OK)
            return error->status;
        if (strcmp(arguments[i].name, DB_ARGUMENT) == 0)
            call.schema = text;
        else if (!option)
            call.ids[call.id_count++] = text;
        else if (text)
            given[given_count++] = (trajdb_given_option){option->name, text};
    }
    Schema *schema = NULL;
    if ((call.schema ? open_schema(host, call.schema, &schema, error)
                     : open_default_schema(host, &schema, error)) != TRAJDB_OK)
        return error->status;
    call.db = schema->db;
    call.schema = schema->name;
    const trajdb_observer observer = observer_of(host);
    trajdb_status status = trajdb_settings_read(given, given_count, &observer, &call.settings, error);
    if (status == TRAJDB_OK)
        status = work(&call, result, error);
    trajdb_settings_free(call.settings);
    return status;
}

trajdb_status host_run(Host *host, Work work, const Argument *arguments, size_t count, void *result,
                       trajdb_error *error) {
    if (host->is_in_call)
        return fail(error, TRAJDB_BAD_DATABASE,
                    "reading trajdb's tables called trajdb again, which `where` and views must not do");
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
