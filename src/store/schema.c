#include "store/schema.h"

#include <stdio.h>

#include "schema_v2.h"
#include "store/sql.h"

static const char SCHEMA[] = SCHEMA_V2;

static int read_schema(const Store *store) {
    return sqlite3_exec(store->sql, "SELECT 1 FROM main.sqlite_master LIMIT 0", NULL, NULL, NULL);
}

// SQLite says "malformed database schema (NAME) - REASON". It is damage if the name is one of trajdb's own,
// or if the reason is about the file's structure.
static bool take_unread_definition(Store *store) {
    const char *message = sqlite3_errmsg(store->sql);
    Text rest = text_of(message);
    if (!text_take_prefix(&rest, "malformed database schema ") || !strstr(message, ") - ") ||
        strstr(message, "schema (trajdb_") || strstr(message, "schema (stat_info)") ||
        text_take_suffix(&rest, "invalid rootpage") || text_take_suffix(&rest, "orphan index"))
        return false;
    store->unread_definition = excerpt(rest);
    return true;
}

Status schema_load(Store *store, Error *error) {
    const int code = read_schema(store);
    if (code != SQLITE_CORRUPT || !take_unread_definition(store))
        return sql_check(store, code, error);
    // With this setting SQLite keeps the definitions that it can read.
    SQL_TRY(sqlite3_db_config(store->sql, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL));
    SQL_TRY(read_schema(store));
    return sql_check(store, sqlite3_db_config(store->sql, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL), error);
}

static Status examine_index(void *context, sqlite3_stmt *row, Error *error) {
    Store *store = context;
    Text name;
    TRY(sql_bytes(store, row, 0, &name, error));
    store->added_index = excerpt(name);
    // SQLite names only the first definition that it cannot read, and may have understood a part of this one.
    if (store->unread_definition.string[0])
        return refuse_for_index(store, "this SQLite cannot read all of the file's definitions", error);
    return TRAJDB_OK;
}

Status schema_examine_indexes(Store *store, Error *error) {
    return sql_each_row(store,
                        "SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOT NULL AND tbl_name IN"
                        " ('trajdb_manifest', 'trajdb_part', 'trajdb_page', 'trajdb_attribute', 'stat_info')",
                        examine_index, store, error);
}

static Status mark_file(Store *store, Error *error) {
    char marks[96];
    (void)snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   APPLICATION_ID, STORE_FORMAT_VERSION);
    store->version = STORE_FORMAT_VERSION;
    return sql_execute(store, marks, error);
}

Status schema_create(Store *store, Error *error) {
    TRY(mark_file(store, error));
    return sql_execute(store, SCHEMA, error);
}

Status schema_alter(Store *store, const char *statement, Error *error) {
    // SQLite then reads the whole schema anew, and must again pass over what it cannot parse.
    SQL_TRY(sqlite3_db_config(store->sql, SQLITE_DBCONFIG_WRITABLE_SCHEMA,
                              store->unread_definition.string[0] != '\0', NULL));
    TRY(sql_execute(store, statement, error));
    return sql_check(store, sqlite3_db_config(store->sql, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL), error);
}

static Status add_lengths(Store *store, Error *error) {
    int64_t is_taken = 0;
    TRY(sql_integer(
        store, "SELECT count(*) FROM pragma_table_xinfo('stat_info') WHERE name = 'length_m' COLLATE NOCASE",
        &is_taken, error));
    if (is_taken) {
        monitor_warn(store->monitor,
                     "stat_info now has a length_m of its own, so yours is renamed own_length_m");
        TRY(schema_alter(store, "ALTER TABLE main.stat_info RENAME length_m TO own_length_m", error));
    }
    return schema_alter(store, "ALTER TABLE main.stat_info ADD length_m REAL", error);
}

static Status create_table(Store *store, const char *start, Error *error) {
    sqlite3_stmt *creation = NULL; // which takes only the first statement of its text
    TRY(sql_statement(store, strstr(SCHEMA, start), &creation, error));
    return sql_run(store, creation, error);
}

// In version 1, stat_info is in the order of its ids. It stays so if a user has added an index, a trigger or
// a column to it, which making it anew would lose. A live feed then writes more of its pages.
Status schema_upgrade(Store *store, Error *error) {
    int64_t is_untouched = 0;
    TRY(mark_file(store, error));
    TRY(create_table(store, "CREATE TABLE trajdb_attribute", error));
    TRY(sql_integer(
        store,
        "SELECT (SELECT count(*) FROM sqlite_master WHERE tbl_name = 'stat_info' COLLATE NOCASE) = 1"
        " AND (SELECT count(*) FROM pragma_table_xinfo('stat_info')) = 10",
        &is_untouched, error));
    if (!is_untouched || store->unread_definition.string[0])
        return add_lengths(store, error);
    TRY(sql_execute(store, "DROP TABLE main.stat_info", error));
    return create_table(store, "CREATE TABLE stat_info", error);
}
