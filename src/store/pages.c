#include "store/pages.h"

#include <zstd.h>

#include "store/sql.h"

static Status fetch_page(Store *store, const Part *part, size_t page, size_t values, Frames *frames,
                         Error *error) {
    const unsigned long long id = part->id + page;
    sqlite3_stmt *select = NULL;
    TRY(sql_statement(store, "SELECT data FROM main.trajdb_page WHERE id = ?", &select, error));
    SQL_TRY(sqlite3_bind_int64(select, 1, (int64_t)id));
    const int stepped = sqlite3_step(select);
    const Status status = sql_check(store, stepped, error);
    if (status == TRAJDB_BAD_DATABASE)
        error_prefix(error, "page %llu cannot be read: ", id);
    TRY(status);
    if (stepped != SQLITE_ROW)
        return DAMAGED(error, "page %llu is missing", id);
    Text frame;
    TRY(sql_bytes(store, select, 0, &frame, error));
    if (!part_vouches_for(part, page, frame))
        return DAMAGED(error, "page %llu fails its checksum", id);
    const unsigned long long content_bytes = ZSTD_getFrameContentSize(frame.bytes, frame.length);
    if (content_bytes < values || content_bytes >= ZSTD_CONTENTSIZE_ERROR)
        return DAMAGED(error, "page %llu is malformed", id);
    TRY(strings_add(frames, frame, error));
    return sql_check(store, sqlite3_reset(select), error);
}

Status pages_fetch(Store *store, const Part *part, unsigned columns, Frames *frames, Error *error) {
    strings_clear(frames);
    TRY(monitor_poll(store->monitor, error));
    size_t first = 0;
    for (ColumnName name = 0; name < COLUMN_COUNT; first += column_pages(part, name++))
        for (size_t page = 0; (COLUMNS[name].group & columns) && page < column_pages(part, name); page++)
            TRY(fetch_page(store, part, first + page, page_values(part, name, page), frames, error));
    return TRAJDB_OK;
}

Status pages_insert(Store *store, const Part *part, const Frames *frames, Error *error) {
    sqlite3_stmt *insert = NULL;
    TRY(sql_statement(store, "INSERT INTO main.trajdb_page (id, data) VALUES (?, ?)", &insert, error));
    for (size_t page = 0; page < strings_count(frames); page++) {
        const Text frame = strings_at(frames, page);
        TRY(monitor_poll(store->monitor, error));
        SQL_TRY(sqlite3_bind_int64(insert, 1, (int64_t)(part->id + page)));
        SQL_TRY(sqlite3_bind_blob64(insert, 2, frame.bytes, frame.length, SQLITE_STATIC));
        TRY(sql_run(store, insert, error));
    }
    return TRAJDB_OK;
}

Status pages_delete(Store *store, const Part *part, Error *error) {
    sqlite3_stmt *removal = NULL;
    TRY(monitor_poll(store->monitor, error));
    TRY(sql_statement(store, "DELETE FROM main.trajdb_page WHERE id >= ? AND id < ?", &removal, error));
    SQL_TRY(sqlite3_bind_int64(removal, 1, (int64_t)part->id));
    SQL_TRY(sqlite3_bind_int64(removal, 2, (int64_t)(part->id + part_pages(part))));
    return sql_run(store, removal, error);
}
