#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/cache.h"
#include "store/connection.h"
#include "store/schema.h"
#include "store/sql.h"
#include "store/vfs/descriptor.h"
#include "store/vfs/vfs.h"

enum {
    BUSY_STEP_MS = 5,
    MAX_VALUE_BYTES = 16 << 20, // far more than any page or header
};

static Status not_there(const Store *store, Error *error) {
    if (store->borrowed)
        return FAIL(error, TRAJDB_NOT_FOUND,
                    "%s is empty; open the trajdb file as the main database, or attach it", store->path);
    return FAIL(error, TRAJDB_NOT_FOUND,
                "no database at %s; check the path, or create one with 'trajdb ingest FILE'", store->path);
}

// The timeout is for the whole transaction, in which SQLite may ask for a lock many times.
static int wait_while_busy(void *context, int waits) {
    (void)waits;
    Store *store = context;
    Error ignored;
    store->wait_interrupted |=
        monitor_progress(store->monitor, "waiting for the database", 0, 0, &ignored) != TRAJDB_OK;
    if (store->wait_interrupted || store->waited_ms >= store->use.timeout_s * 1000)
        return 0;
    store->waited_ms += (unsigned)sqlite3_sleep(BUSY_STEP_MS);
    return 1;
}

static Status configure(Store *store, Access access, Error *error) {
    // The file is untrusted, so its triggers and views must not run.
    static const int switched_off[] = {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW,
                                       SQLITE_DBCONFIG_ENABLE_FKEY};
    for (size_t i = 0; i < COUNT_OF(switched_off); i++)
        SQL_TRY(sqlite3_db_config(store->sql, switched_off[i], 0, NULL));
    // Without this, SQLite rejects a user's constraint or index that calls a function such as json_valid.
    // trajdb adds no function of its own that a definition could misuse.
    SQL_TRY(sqlite3_db_config(store->sql, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 1, NULL));
    // Only with this setting does SQLite read a file that is shorter than its header says.
    SQL_TRY(sqlite3_db_config(store->sql, SQLITE_DBCONFIG_WRITABLE_SCHEMA, access == ACCESS_SALVAGE, NULL));
    sqlite3_limit(store->sql, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    SQL_TRY(sqlite3_busy_handler(store->sql, wait_while_busy, store));
    TRY(schema_load(store, error));
    // A reader has checksums, and should not lose a whole page of SQLite's for one bad row.
    if (access < ACCESS_WRITE)
        return TRAJDB_OK;
    // EXTRA also syncs the folder, without which a power cut can undo a commit.
    return sql_execute(
        store, "PRAGMA cell_size_check = ON; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = FAST", error);
}

// Every transaction connects anew, so that a file put in the path's place is seen.
static Status connect_to_file(Store *store, Access access, Error *error) {
    struct stat file;
    const bool exists = stat(store->full_path, &file) == 0;
    if (!exists && errno == ENOENT && access != ACCESS_CREATE)
        return not_there(store, error);
    // SQLite would wait on a pipe, and take one byte for an empty file.
    if (exists && (!S_ISREG(file.st_mode) || file.st_size == 1))
        return sql_check(store, SQLITE_NOTADB, error);
    // Readers ask for write access too, to roll back what a killed writer left. A read-only file still opens.
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (access == ACCESS_CREATE ? SQLITE_OPEN_CREATE : 0);
    const char *vfs = NULL;
    SQL_TRY(vfs_register(&vfs));
    SQL_TRY(sqlite3_open_v2(store->full_path, &store->sql, flags, vfs));
    TRY(configure(store, access, error));
    return sql_execute(store, "BEGIN", error);
}

// Succeeds for a trajdb file of this format, and for a blank one, such as a failed first ingest leaves.
static Status identify(Store *store, Access access, bool *is_blank, Error *error) {
    int64_t application = 0;
    int64_t version = 0;
    int64_t tables = 0;
    TRY(sql_integer(store, "PRAGMA main.application_id", &application, error));
    TRY(sql_integer(store, "PRAGMA main.user_version", &version, error));
    if (application == 0)
        TRY(sql_integer(store, "SELECT count(*) FROM main.sqlite_master", &tables, error));
    *is_blank = application == 0 && version == 0 && tables == 0;
    if (*is_blank)
        return TRAJDB_OK;
    if (application != APPLICATION_ID)
        return sql_check(store, SQLITE_NOTADB, error);
    store->version = (unsigned)MIN(MAX(version, 0), STORE_FORMAT_VERSION);
    store->is_refused = version > STORE_FORMAT_VERSION;
    if (store->is_refused)
        return FAIL(error, TRAJDB_BAD_DATABASE,
                    "%s has format version %lld, and this trajdb reads up to %d; upgrade trajdb", store->path,
                    (long long)version, STORE_FORMAT_VERSION);
    return version < 1 && access != ACCESS_SALVAGE ? DAMAGED(error, "it has no format version") : TRAJDB_OK;
}

Status store_require_own_file(const Store *store, Error *error) {
    if (store->borrowed)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "a handle on a borrowed connection only reads; open the file by its path");
    return TRAJDB_OK;
}

Status store_require_writable(const Store *store, Error *error) {
    if (store->use.is_read_only)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "%s was opened as read-only, so it cannot be changed",
                    store->path);
    return store_require_own_file(store, error);
}

// The owner may be in a transaction or a statement already, so BEGIN will not do. A statement that is left
// unfinished holds the read lock as well.
static Status begin_on_borrowed(Store *store, Error *error) {
    store->sql = store->borrowed;
    sqlite3_stmt *holder = NULL;
    TRY(sql_statement(store, "SELECT count(*) FROM main.sqlite_master", &holder, error));
    return sql_check(store, sqlite3_step(holder), error);
}

Status store_begin(Store *store, Access access, Error *error) {
    store->waited_ms = 0;
    store->wait_interrupted = store->is_refused = store->is_new = false;
    store->unread_definition = store->added_index = (Excerpt){{0}};
    if (access >= ACCESS_WRITE)
        TRY(store_require_writable(store, error));
    TRY(store->borrowed ? begin_on_borrowed(store, error) : connect_to_file(store, access, error));
    bool is_blank = false;
    TRY(identify(store, access, &is_blank, error));
    if (is_blank && access != ACCESS_CREATE)
        return not_there(store, error);
    if (access < ACCESS_WRITE)
        return TRAJDB_OK;

    // A reader that asks to write is refused at once, where one that starts by asking may wait.
    TRY(sql_execute(store, "COMMIT", error));
    // SQLite takes this only before a file's first write transaction.
    if (is_blank)
        TRY(sql_execute(store, "PRAGMA auto_vacuum = INCREMENTAL", error));
    TRY(sql_execute(store, "BEGIN IMMEDIATE", error));
    TRY(identify(store, access, &store->is_new, error)); // again, now that no other writer can get in between
    return (store->is_new ? schema_create : schema_examine_indexes)(store, error);
}

static void finalize_statements(Store *store) {
    for (size_t i = 0; i < store->prepared.count; i++)
        sqlite3_finalize(store->prepared.items[i].statement);
    ARRAY_FREE(store->prepared);
}

// If rolling back fails, the journal stays and the next reader rolls it back.
void store_disconnect(Store *store) {
    finalize_statements(store);
    if (store->sql != store->borrowed)
        sqlite3_close(store->sql);
    store->sql = NULL;
}

Status store_commit(Store *store, Error *error) {
    finalize_statements(store);
    // A reader just closes, since COMMIT would repeat any damage that it has passed over.
    const bool writes =
        store->sql && !store->borrowed && sqlite3_txn_state(store->sql, NULL) == SQLITE_TXN_WRITE;
    const Status status = writes ? sql_execute(store, "COMMIT", error) : TRAJDB_OK;
    // SQLite takes two steps after the one that commits: it syncs the folder, and cuts off the freed pages.
    const int code = status == TRAJDB_IO_ERROR ? sqlite3_extended_errcode(store->sql) : SQLITE_OK;
    if (code == SQLITE_IOERR_DIR_FSYNC)
        error_prefix(error, "the change was made, but might not survive a power cut: ");
    if (code == SQLITE_IOERR_TRUNCATE)
        error_prefix(error, "the change was made, but the file could not be shortened: ");
    store_disconnect(store);
    return status;
}

Status store_end(Store *store, Status status, Error *error) {
    if (status == TRAJDB_OK)
        status = store_commit(store, error);
    store_disconnect(store);
    if (status != TRAJDB_BAD_DATABASE || store->is_refused)
        return status;
    const Error cause = *error;
    return FAIL(error, TRAJDB_BAD_DATABASE,
                "%s is damaged: %s; restore a backup, or see what is lost with 'trajdb check' and save the "
                "rest with 'trajdb export --skip-damaged'",
                store->path, cause.message);
}

Status store_beyond_saving(Store *store, Error *error) {
    const Error cause = *error;
    store->is_refused = true;
    return FAIL(error, TRAJDB_BAD_DATABASE,
                "%s is damaged, and no trajectory could be read: %s; restore a backup", store->path,
                cause.message);
}

Status store_measure(Store *store, int64_t *bytes, Error *error) {
    int64_t pages = 0;
    int64_t page_bytes = 0;
    struct stat file;
    TRY(sql_integer(store, "PRAGMA page_count", &pages, error));
    TRY(sql_integer(store, "PRAGMA page_size", &page_bytes, error));
    *bytes = pages * page_bytes;
    // SQLite misses whole pages by itself, but reads the lost end of one as zeros.
    if (page_bytes > 0 && stat(store->full_path, &file) == 0 && file.st_size % page_bytes != 0 &&
        file.st_size < *bytes)
        return DAMAGED(error, "it is cut short");
    return TRAJDB_OK;
}

// A full path also keeps SQLite from taking ":memory:" or "file:x" for anything but a file name.
static Status set_paths(Store *store, const char *path, Error *error) {
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder))
        return FAIL(error, TRAJDB_IO_ERROR, "cannot find the folder of %s: %s", path, strerror(errno));
    TRY(ALLOCATE(store->full_path, strlen(folder) + strlen(path) + 2, error));
    store->path = path[0] == '/' ? store->full_path : stpcpy(stpcpy(store->full_path, folder), "/");
    memcpy(store->path, path, strlen(path) + 1);
    return TRAJDB_OK;
}

static Status open_store(Store like, const char *path, const char *schema, Store **store, Error *error) {
    Store *opened = NULL;
    TRY(ALLOCATE(opened, 1, error));
    *opened = like;
    Status status = set_paths(opened, path, error);
    if (status == TRAJDB_OK && schema && sqlite3_stricmp(schema, "main") != 0) {
        opened->schema = strdup(schema);
        status = opened->schema ? TRAJDB_OK : FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    }
    if (status == TRAJDB_OK)
        status = store_end(opened, store_begin(opened, ACCESS_SALVAGE, error), error);
    if (status == TRAJDB_OK || (status == TRAJDB_NOT_FOUND && like.use.may_create)) {
        *store = opened;
        return TRAJDB_OK;
    }
    store_close(opened);
    return status;
}

Status store_open(const char *path, StoreUse use, Monitor *monitor, Store **store, Error *error) {
    return open_store((Store){.monitor = monitor, .use = use}, path, NULL, store, error);
}

Status store_borrow(sqlite3 *connection, const char *schema, Monitor *monitor, Store **store, Error *error) {
    if (sqlite3_txn_state(connection, schema) < 0)
        return FAIL(error, TRAJDB_NOT_FOUND, "no database is attached as '%s'",
                    excerpt(text_of(schema)).string);
    const char *path = sqlite3_db_filename(connection, schema);
    return open_store((Store){.monitor = monitor, .borrowed = connection},
                      path && path[0] ? path : ":memory:", schema, store, error);
}

Store store_twin(const Store *store) {
    return (Store){.full_path = store->full_path,
                   .path = store->path,
                   .monitor = store->monitor,
                   .use = store->use,
                   .borrowed = store->borrowed,
                   .schema = store->schema};
}

void store_close(Store *store) {
    if (!store)
        return;
    if (!store->borrowed)
        descriptors_close_idle();
    cache_free(store->cache);
    free(store->full_path);
    free(store->schema);
    free(store);
}

const char *store_path(const Store *store) {
    return store->path;
}
