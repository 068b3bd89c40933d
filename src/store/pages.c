#include "store/pages.h"

#include <zstd.h>

#include "store/sql.h"

// Each value takes at least a byte before it is compressed.
static bool has_room_for(Text page, size_t values) {
    unsigned long long content_bytes = 0;
    while (page.length > 0) {
        const size_t length = ZSTD_findFrameCompressedSize(page.bytes, page.length);
        const unsigned long long more = ZSTD_getFrameContentSize(page.bytes, page.length);
        if (ZSTD_isError(length) || more > UINT32_MAX)
            return false;
        content_bytes += more;
        page = (Text){page.bytes + length, page.length - length};
    }
    return content_bytes >= values;
}

Status pages_fetch_one(Store *store, const Part *part, ColumnName name, size_t number, Frames *frames,
                       Error *error) {
    const size_t page = part->columns[name].first_page + number;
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
    if (!has_room_for(frame, page_values(part, name, number)))
        return DAMAGED(error, "page %llu is malformed", id);
    TRY(strings_add(frames, frame, error));
    return sql_check(store, sqlite3_reset(select), error);
}

Status pages_fetch_more(Store *store, const Part *part, unsigned columns, Frames *frames, Error *error) {
    TRY(monitor_poll(store->monitor, error));
    for (ColumnName name = 0; name < COLUMN_COUNT; name++)
        for (size_t page = 0; (COLUMNS[name].group & columns) && page < column_pages(part, name); page++)
            TRY(pages_fetch_one(store, part, name, page, frames, error));
    return TRAJDB_OK;
}

Status pages_fetch(Store *store, const Part *part, unsigned columns, Frames *frames, Error *error) {
    strings_clear(frames);
    return pages_fetch_more(store, part, columns, frames, error);
}

Status pages_require(Store *store, const Part *part, ColumnName name, Error *error) {
    const uint64_t first = part->id + part->columns[name].first_page;
    sqlite3_stmt *select = NULL;
    TRY(sql_statement(store, "SELECT count(*) FROM main.trajdb_page WHERE id >= ? AND id < ?", &select,
                      error));
    SQL_TRY(sqlite3_bind_int64(select, 1, (int64_t)first));
    SQL_TRY(sqlite3_bind_int64(select, 2, (int64_t)(first + column_pages(part, name))));
    SQL_TRY(sqlite3_step(select));
    if ((uint64_t)sqlite3_column_int64(select, 0) < column_pages(part, name))
        return DAMAGED(error, "a page from %llu on is missing", (unsigned long long)first);
    return sql_check(store, sqlite3_reset(select), error);
}

Status pages_insert(Store *store, uint64_t first_id, const Frames *frames, Error *error) {
    sqlite3_stmt *insert = NULL;
    TRY(sql_statement(store, "INSERT INTO main.trajdb_page (id, data) VALUES (?, ?)", &insert, error));
    for (size_t page = 0; page < strings_count(frames); page++) {
        const Text frame = strings_at(frames, page);
        TRY(monitor_poll(store->monitor, error));
        SQL_TRY(sqlite3_bind_int64(insert, 1, (int64_t)(first_id + page)));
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
    SQL_TRY(sqlite3_bind_int64(removal, 2, (int64_t)(part->id + part->page_count)));
    return sql_run(store, removal, error);
}
