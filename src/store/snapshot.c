#include "store/snapshot.h"

#include "store/pages.h"
#include "store/sql.h"

static Status copy_part(Store *store, Store *copy, const Part *part, unsigned columns, Frames *page,
                        Error *error) {
    for (ColumnName name = 0; name < COLUMN_COUNT; name++) {
        for (size_t number = 0; (COLUMNS[name].group & columns) && number < column_pages(part, name);
             number++) {
            strings_clear(page);
            TRY(pages_fetch_one(store, part, name, number, page, error));
            TRY(pages_insert(copy, part->id + part->columns[name].first_page + number, page, error));
        }
    }
    return TRAJDB_OK;
}

// With an empty name, SQLite keeps a database in memory while it is small, and otherwise in an unlinked file.
static Status copy_pages(Store *store, Store *copy, const Manifest *manifest, const StringList *ids,
                         unsigned columns, Frames *page, Error *error) {
    TRY(sql_check(copy,
                  sqlite3_open_v2("", &copy->sql,
                                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL),
                  error));
    TRY(sql_execute(copy,
                    "PRAGMA page_size = 32768; PRAGMA cache_size = -16000; PRAGMA journal_mode = OFF;"
                    " CREATE TABLE trajdb_page (id INTEGER PRIMARY KEY, data BLOB NOT NULL); BEGIN",
                    error));
    for (PartKind kind = 0; kind <= PART_TAIL; kind++)
        for (const Part *part = manifest->parts[kind].items;
             part && part < manifest->parts[kind].items + manifest->parts[kind].count; part++)
            if (!holds_tracks(kind) || !ids || part_may_hold(part, ids))
                TRY(copy_part(store, copy, part, columns, page, error));
    return TRAJDB_OK;
}

Status snapshot_take(Store *store, const Manifest *manifest, const StringList *ids, unsigned columns,
                     Error *error) {
    char name[] = "a temporary file";
    Store copy = {.path = name, .monitor = store->monitor};
    Frames page = {0};
    Status status = copy_pages(store, &copy, manifest, ids, columns, &page, error);
    strings_free(&page);
    if (status == TRAJDB_OK)
        status = sql_execute(&copy, "COMMIT", error);
    if (status != TRAJDB_OK) {
        store_disconnect(&copy);
        return status;
    }
    store_disconnect(store);
    store->sql = copy.sql;
    store->prepared = copy.prepared;
    return TRAJDB_OK;
}
