#include "store/sql.h"

static const char BUSY_REMEDY[] =
    "commit any transaction that this program has open on it, or try again later";

Status refuse_for_index(Store *store, const char *cause, Error *error) {
    store->is_refused = true;
    return FAIL(error, TRAJDB_BAD_DATABASE,
                "%s cannot be changed, since the index '%s' was added to one of trajdb's own tables and "
                "cannot be kept up to date (%s); drop that index",
                store->path, store->added_index.string, cause);
}

Status sql_check(Store *store, int code, Error *error) {
    switch (code & 0xFF) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return TRAJDB_OK;
    case SQLITE_NOMEM:
        return FAIL(error, TRAJDB_NO_MEMORY, "%s: out of memory", store->path);
    case SQLITE_INTERRUPT:
        return callback_status(1, error);
    case SQLITE_BUSY:
        TRY(callback_status(store->wait_interrupted, error));
        if (store->borrowed)
            return FAIL(error, TRAJDB_BUSY, "%s is in use by another connection; %s", store->path,
                        BUSY_REMEDY);
        return FAIL(error, TRAJDB_BUSY, "%s has been in use by another connection for %g seconds; %s",
                    store->path, store->use.timeout_s, BUSY_REMEDY);
    case SQLITE_NOTADB:
        store->is_refused = true;
        return FAIL(error, TRAJDB_BAD_DATABASE, "%s is not a trajdb database; name another file",
                    store->path);
    case SQLITE_READONLY:
        if (sqlite3_extended_errcode(store->sql) == SQLITE_READONLY_ROLLBACK)
            return FAIL(error, TRAJDB_IO_ERROR,
                        "%s has an unfinished change to undo; run 'trajdb check' as a user who may write to "
                        "it and to its folder",
                        store->path);
        return FAIL(error, TRAJDB_IO_ERROR, "cannot write to %s: the file or its folder is read-only",
                    store->path);
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
    case SQLITE_ERROR: { // the SQL is fixed, so the tables are not what they should be
        const Excerpt cause = excerpt(text_of(sqlite3_errmsg(store->sql)));
        if (store->added_index.string[0] && (code & 0xFF) == SQLITE_ERROR)
            return refuse_for_index(store, cause.string, error);
        return DAMAGED(error, "%s", cause.string);
    }
    default: {
        const int cause = sqlite3_system_errno(store->sql);
        return FAIL(error, TRAJDB_IO_ERROR, "%s: %s%s%s", store->path, sqlite3_errstr(code),
                    cause ? ": " : "", cause ? strerror(cause) : "");
    }
    }
}

const char *sql_schema(const Store *store) {
    return store->schema && store->sql == store->borrowed ? store->schema : "main";
}

int sql_prepare(Store *store, sqlite3_str *text, sqlite3_stmt **statement) {
    const int written = sqlite3_str_errcode(text);
    char *finished = sqlite3_str_finish(text);
    const int code =
        written != SQLITE_OK ? written : sqlite3_prepare_v2(store->sql, finished, -1, statement, NULL);
    sqlite3_free(finished);
    return code;
}

void sql_append(const Store *store, sqlite3_str *text, const char *fixed) {
    static const char MAIN[] = " main.";
    for (const char *found; (found = strstr(fixed, MAIN)) != NULL; fixed = found + strlen(MAIN))
        sqlite3_str_appendf(text, "%.*s \"%w\".", (int)(found - fixed), fixed, sql_schema(store));
    sqlite3_str_appendall(text, fixed);
}

Status sql_statement(Store *store, const char *text, sqlite3_stmt **statement, Error *error) {
    for (size_t i = 0; i < store->prepared.count; i++) {
        if (store->prepared.items[i].text == text) {
            *statement = store->prepared.items[i].statement;
            (void)sqlite3_reset(*statement); // which only repeats the error of its last step
            return TRAJDB_OK;
        }
    }
    TRY(ARRAY_RESERVE(store->prepared, store->prepared.count + 1, error));
    if (store->schema) {
        sqlite3_str *qualified = sqlite3_str_new(store->sql);
        sql_append(store, qualified, text);
        SQL_TRY(sql_prepare(store, qualified, statement));
    } else {
        SQL_TRY(sqlite3_prepare_v2(store->sql, text, -1, statement, NULL));
    }
    store->prepared.items[store->prepared.count++] = (struct Prepared){text, *statement};
    return TRAJDB_OK;
}

Status sql_run(Store *store, sqlite3_stmt *statement, Error *error) {
    SQL_TRY(sqlite3_step(statement));
    return sql_check(store, sqlite3_reset(statement), error);
}

Status sql_run_for_each(Store *store, const char *text, const StringList *values, Error *error) {
    sqlite3_stmt *statement = NULL;
    TRY(sql_statement(store, text, &statement, error));
    for (size_t i = 0; i < strings_count(values); i++) {
        SQL_TRY(sqlite3_bind_text(statement, 1, strings_at(values, i).bytes, -1, SQLITE_STATIC));
        TRY(sql_run(store, statement, error));
    }
    return TRAJDB_OK;
}

Status sql_execute(Store *store, const char *text, Error *error) {
    return sql_check(store, sqlite3_exec(store->sql, text, NULL, NULL, NULL), error);
}

static Status keep_integer(void *value, sqlite3_stmt *row, Error *error) {
    (void)error;
    *(int64_t *)value = sqlite3_column_int64(row, 0);
    return TRAJDB_OK;
}

Status sql_integer(Store *store, const char *text, int64_t *value, Error *error) {
    *value = 0;
    return sql_each_row(store, text, keep_integer, value, error);
}

Status sql_bytes(Store *store, sqlite3_stmt *row, int column, Text *bytes, Error *error) {
    const char *blob = sqlite3_column_blob(row, column);
    *bytes = blob ? (Text){blob, (size_t)sqlite3_column_bytes(row, column)} : text_of("");
    return blob ? TRAJDB_OK : sql_check(store, sqlite3_errcode(store->sql), error);
}

Status sql_each_row(Store *store, const char *text, RowVisitor visit, void *context, Error *error) {
    sqlite3_stmt *select = NULL;
    TRY(sql_statement(store, text, &select, error));
    return sql_visit_rows(store, select, visit, context, error);
}

Status sql_visit_rows(Store *store, sqlite3_stmt *select, RowVisitor visit, void *context, Error *error) {
    int code = SQLITE_OK;
    for (size_t rows = 1; (code = sqlite3_step(select)) == SQLITE_ROW; rows++) {
        if (rows % 4096 == 0)
            TRY(monitor_poll(store->monitor, error));
        TRY(visit(context, select, error));
    }
    return sql_check(store, code, error);
}

Status sql_salvage_rows(Store *store, const char *ascending, const char *descending, RowVisitor visit,
                        void *context, Error *error) {
    const Status first = sql_each_row(store, ascending, visit, context, error);
    if (first != TRAJDB_BAD_DATABASE)
        return first;
    TRY(sql_each_row(store, descending, visit, context, error));
    return DAMAGED(error, "one of its tables is out of order");
}

static Status require_ok(void *store, sqlite3_stmt *row, Error *error) {
    Text verdict;
    TRY(sql_bytes(store, row, 0, &verdict, error));
    if (text_equal(verdict, text_of("ok")))
        return TRAJDB_OK;
    text_take_prefix(&verdict, "*** in database main ***\n");
    return DAMAGED(error, "SQLite finds a fault in its structure (%s)",
                   excerpt(text_take_line(&verdict)).string);
}

Status sql_check_structure(Store *store, Error *error) {
    // Constraints are SQL from the file, and those of the user's own tables are not trajdb's to judge.
    TRY(sql_execute(store, "PRAGMA ignore_check_constraints = ON", error));
    // The pages of a table that SQLite has passed over would seem to belong to nothing.
    if (!store->unread_definition.string[0]) {
        const Status status = sql_each_row(store, "PRAGMA quick_check(1)", require_ok, store, error);
        // A user's table may need a function that only their program has, or hold values past trajdb's limit.
        const int code = sqlite3_errcode(store->sql);
        if (status != TRAJDB_BAD_DATABASE || (code != SQLITE_ERROR && code != SQLITE_TOOBIG))
            return status;
    }
    // Version 1 lacks the last table.
    static const char *const OWN_TABLES[] = {
        "PRAGMA quick_check(trajdb_manifest)", "PRAGMA quick_check(trajdb_part)",
        "PRAGMA quick_check(trajdb_page)", "PRAGMA quick_check(stat_info)",
        "PRAGMA quick_check(trajdb_attribute)"};
    for (size_t i = 0; i < COUNT_OF(OWN_TABLES) - (store->version < 2); i++) {
        const Status status = sql_each_row(store, OWN_TABLES[i], require_ok, store, error);
        // So may an index that the user has added to the table. The checksums still cover its rows.
        if (status != TRAJDB_BAD_DATABASE || sqlite3_errcode(store->sql) != SQLITE_ERROR)
            TRY(status);
    }
    return TRAJDB_OK;
}
