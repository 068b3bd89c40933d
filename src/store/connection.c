#include "store/connection.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "schema_v1.h"

enum {
    APPLICATION_ID = 0x74726A64, // "trjd"
    BUSY_STEP_MS = 10,
    BUSY_LIMIT_MS = 60 * 1000,
};

static Status not_ours(const Store *store, Error *error) {
    return FAIL(error, TRAJDB_BAD_DATABASE, "%s is not a trajdb database; name another file", store->path);
}

static Status not_there(const Store *store, Error *error) {
    return FAIL(error, TRAJDB_NOT_FOUND,
                "no database at %s; check the path, or create one with 'trajdb ingest FILE'", store->path);
}

Status sql_check(Store *store, int code, Error *error) {
    switch (code & 0xFF) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return TRAJDB_OK;
    case SQLITE_NOMEM:
        return FAIL(error, TRAJDB_NO_MEMORY, "%s: out of memory", store->path);
    case SQLITE_BUSY:
        TRY(callback_status(store->wait_interrupted, error));
        return FAIL(error, TRAJDB_BUSY, "%s has been in use by another process for a minute; try again later",
                    store->path);
    case SQLITE_NOTADB:
        return not_ours(store, error);
    case SQLITE_READONLY:
        return FAIL(error, TRAJDB_IO_ERROR, "cannot write to %s: the file or its folder is read-only",
                    store->path);
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR: // the SQL is fixed, so the tables are not what they should be
        return DAMAGED(store, sqlite3_errmsg(store->sql), error);
    default: {
        const int cause = sqlite3_system_errno(store->sql);
        return FAIL(error, TRAJDB_IO_ERROR, "%s: %s%s%s", store->path, sqlite3_errstr(code),
                    cause ? ": " : "", cause ? strerror(cause) : "");
    }
    }
}

Status sql_prepare(Store *store, const char *text, sqlite3_stmt **statement, Error *error) {
    return sql_check(store, sqlite3_prepare_v2(store->sql, text, -1, statement, NULL), error);
}

Status sql_run(Store *store, sqlite3_stmt *statement, Error *error) {
    TRY(sql_check(store, sqlite3_step(statement), error));
    return sql_check(store, sqlite3_reset(statement), error);
}

static Status execute(Store *store, const char *text, Error *error) {
    return sql_check(store, sqlite3_exec(store->sql, text, NULL, NULL, NULL), error);
}

static Status read_integer(Store *store, const char *text, int64_t *value, Error *error) {
    sqlite3_stmt *statement = NULL;
    TRY(sql_prepare(store, text, &statement, error));
    const Status status = sql_check(store, sqlite3_step(statement), error);
    *value = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return status;
}

static int wait_while_busy(void *context, int waits) {
    Store *store = context;
    Error ignored;
    store->wait_interrupted =
        monitor_progress(store->monitor, "waiting for the database", 0, 0, &ignored) != TRAJDB_OK;
    if (store->wait_interrupted || waits >= BUSY_LIMIT_MS / BUSY_STEP_MS)
        return 0;
    sqlite3_sleep(BUSY_STEP_MS);
    return 1;
}

static Status configure(Store *store, Error *error) {
    // The file is untrusted: no SQL that it holds may run.
    static const int switched_off[] = {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW,
                                       SQLITE_DBCONFIG_TRUSTED_SCHEMA};
    for (size_t i = 0; i < COUNT_OF(switched_off); i++)
        TRY(sql_check(store, sqlite3_db_config(store->sql, switched_off[i], 0, NULL), error));
    TRY(sql_check(store, sqlite3_busy_handler(store->sql, wait_while_busy, store), error));
    // EXTRA also syncs the folder, without which a power cut can undo a commit.
    return execute(store, "PRAGMA cell_size_check = ON; PRAGMA synchronous = EXTRA", error);
}

// Leaves `store->sql` NULL if there is no file and `create` is false.
static Status connect_to_file(Store *store, bool create, Error *error) {
    struct stat file;
    if (store->sql)
        return TRAJDB_OK;
    const bool exists = stat(store->path, &file) == 0;
    if (!exists && errno == ENOENT && !create)
        return TRAJDB_OK;
    if (exists && file.st_size == 1) // which SQLite would take for empty, and overwrite
        return not_ours(store, error);
    // "./" keeps SQLite from taking ":memory:" or "file:x" for anything but a file name.
    char *name = sqlite3_mprintf("%s%s", store->path[0] == '/' ? "" : "./", store->path);
    if (!name)
        return sql_check(store, SQLITE_NOMEM, error);
    // Readers ask for write access too, to roll back what a killed writer left. A read-only file still opens.
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    Status status = sql_check(store, sqlite3_open_v2(name, &store->sql, flags, NULL), error);
    sqlite3_free(name);
    if (status == TRAJDB_OK)
        status = configure(store, error);
    if (status != TRAJDB_OK) {
        sqlite3_close(store->sql);
        store->sql = NULL;
    }
    return status;
}

// Succeeds for a trajdb file of this format, and for a blank one, such as a failed first ingest leaves.
static Status identify(Store *store, bool *blank, Error *error) {
    int64_t application = 0;
    int64_t version = 0;
    int64_t tables = 0;
    TRY(read_integer(store, "PRAGMA application_id", &application, error));
    TRY(read_integer(store, "PRAGMA user_version", &version, error));
    TRY(read_integer(store, "SELECT count(*) FROM sqlite_master", &tables, error));
    *blank = application == 0 && version == 0 && tables == 0;
    if (*blank)
        return TRAJDB_OK;
    if (application != APPLICATION_ID)
        return not_ours(store, error);
    if (version > STORE_FORMAT_VERSION)
        return FAIL(error, TRAJDB_BAD_DATABASE,
                    "%s has format version %lld, and this trajdb reads up to %d; upgrade trajdb", store->path,
                    (long long)version, STORE_FORMAT_VERSION);
    return version < 1 ? DAMAGED(store, "it has no format version", error) : TRAJDB_OK;
}

static Status begin_and_identify(Store *store, bool *blank, Error *error) {
    *blank = true;
    TRY(connect_to_file(store, false, error));
    if (!store->sql)
        return TRAJDB_OK;
    TRY(execute(store, "BEGIN", error));
    return identify(store, blank, error);
}

Status store_begin_read(Store *store, Error *error) {
    bool blank = false;
    TRY(begin_and_identify(store, &blank, error));
    return blank ? not_there(store, error) : TRAJDB_OK;
}

// Checksums guard what is read, but a write into a damaged b-tree can lose pages that were still readable.
static Status check_trees(Store *store, Error *error) {
    int64_t faults = 0;
    TRY(read_integer(store,
                     "SELECT count(*) FROM (SELECT * FROM pragma_quick_check('trajdb_page') UNION ALL "
                     "SELECT * FROM pragma_quick_check('trajdb_manifest') UNION ALL "
                     "SELECT * FROM pragma_quick_check('stat_info')) WHERE quick_check <> 'ok'",
                     &faults, error));
    return faults == 0 ? TRAJDB_OK : DAMAGED(store, "SQLite's own check of its tables fails", error);
}

Status store_begin_write(Store *store, bool *created, Error *error) {
    TRY(connect_to_file(store, true, error));
    TRY(store_end(store, begin_and_identify(store, created, error), error));
    // SQLite takes this only before a file's first write transaction.
    if (*created)
        TRY(execute(store, "PRAGMA auto_vacuum = INCREMENTAL", error));
    TRY(execute(store, "BEGIN IMMEDIATE", error));
    TRY(identify(store, created, error)); // again, now that no other writer can get in between
    if (!*created)
        return check_trees(store, error);
    char marks[96];
    (void)snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   APPLICATION_ID, STORE_FORMAT_VERSION);
    TRY(execute(store, marks, error));
    return execute(store, SCHEMA_V1, error);
}

Status store_end(Store *store, Status status, Error *error) {
    if (!store->sql || sqlite3_get_autocommit(store->sql))
        return status;
    if (status == TRAJDB_OK)
        status = execute(store, "COMMIT", error);
    // If this fails too, the journal stays and the next reader rolls it back.
    if (status != TRAJDB_OK)
        (void)sqlite3_exec(store->sql, "ROLLBACK", NULL, NULL, NULL);
    return status;
}

static Status open_file(Store *store, const char *path, bool may_create, Error *error) {
    const size_t path_size = strlen(path) + 1;
    TRY(ALLOCATE(store->path, path_size, error));
    memcpy(store->path, path, path_size);
    bool blank = false;
    TRY(store_end(store, begin_and_identify(store, &blank, error), error));
    return blank && !may_create ? not_there(store, error) : TRAJDB_OK;
}

Status store_open(const char *path, bool may_create, Monitor *monitor, Store **store, Error *error) {
    Store *opened = NULL;
    TRY(ALLOCATE(opened, 1, error));
    opened->monitor = monitor;
    const Status status = open_file(opened, path, may_create, error);
    if (status == TRAJDB_OK)
        *store = opened;
    else
        store_close(opened);
    return status;
}

void store_close(Store *store) {
    if (!store)
        return;
    sqlite3_close(store->sql);
    free(store->path);
    free(store);
}
