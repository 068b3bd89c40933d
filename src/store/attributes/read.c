#include "store/attributes/read.h"

#include "store/attributes/view.h"
#include "store/cache.h"

// Looking up a row takes as long as scanning so many.
enum { ROWS_PER_LOOKUP = 8 };

typedef struct Reading {
    Store *store;
    const StringList *ids;
    size_t hint;
    AttributeColumn *columns;
    size_t column_count;
    Bytes are_found;
    StringList *listed;
} Reading;

// Takes the statement, after a failure too.
static Status scan(Reading *reading, Status prepared, sqlite3_stmt *select, RowVisitor visit, Error *error) {
    const Status status =
        prepared == TRAJDB_OK ? sql_visit_rows(reading->store, select, visit, reading, error) : prepared;
    sqlite3_finalize(select);
    return status;
}

static Status list_id(void *context, sqlite3_stmt *row, Error *error) {
    const Reading *reading = context;
    const char *id = NULL;
    TRY(view_text(reading->store, row, 0, &id, error));
    return strings_add(reading->listed, text_of(id), error);
}

Status attributes_list_ids(Store *store, StringList *ids, Error *error) {
    sqlite3_stmt *select = NULL;
    Status status = view_prepare(store, "", "", "show", &select, error);
    TRY(scan(&(Reading){.store = store, .listed = ids}, status, select, list_id, error));
    U32s order = {0};
    status = strings_sort_unique(ids, &order, error);
    ARRAY_FREE(order);
    return status;
}

Status attributes_list_names(Store *store, Bytes *list, Error *error) {
    sqlite3_stmt *select = NULL;
    Status status = view_prepare(store, ", *", "", "show", &select, error);
    if (status == TRAJDB_OK)
        status = view_list_columns(select, 2, ",", list, error);
    sqlite3_finalize(select);
    return status;
}

static Status take_row(void *context, sqlite3_stmt *row, Error *error) {
    Reading *reading = context;
    const char *id = NULL;
    TRY(view_text(reading->store, row, 0, &id, error));
    const uint32_t number = strings_find_next(reading->ids, id, &reading->hint);
    if (number != NO_NUMBER && reading->are_found.items)
        reading->are_found.items[number] = true;
    for (size_t i = 0; number != NO_NUMBER && i < reading->column_count; i++) {
        trajdb_datum datum;
        AttributeValue value;
        TRY(view_datum(reading->store, row, (int)i + 1, &datum, error));
        TRY(attribute_intern(&reading->columns[i], datum, &value, error));
        attribute_set(&reading->columns[i], number, value);
    }
    return TRAJDB_OK;
}

Status attributes_find_lacking(Store *store, const StringList *ids, U32s *lacking, Error *error) {
    Reading reading = {.store = store, .ids = ids};
    TRY(ALLOCATE(reading.are_found.items, strings_count(ids), error));
    Status status = sql_each_row(store, "SELECT id, source FROM main.trajdb_attribute NOT INDEXED", take_row,
                                 &reading, error);
    for (uint32_t number = 0; status == TRAJDB_OK && number < strings_count(ids); number++)
        if (!reading.are_found.items[number])
            status = ARRAY_PUSH(*lacking, number, error);
    ARRAY_FREE(reading.are_found);
    return status;
}

static Status look_up_rows(Reading *reading, sqlite3_stmt *select, Error *error) {
    Store *store = reading->store;
    for (size_t number = 0; number < strings_count(reading->ids); number++) {
        SQL_TRY(sqlite3_bind_text(select, 1, strings_at(reading->ids, number).bytes, -1, SQLITE_STATIC));
        TRY(sql_visit_rows(store, select, take_row, reading, error));
        SQL_TRY(sqlite3_reset(select));
    }
    return TRAJDB_OK;
}

// The names are qualified, so that no SQLite takes an unknown name for a string.
static Status read_columns(Reading *reading, const char *option, Error *error) {
    Store *store = reading->store;
    const bool looks_up =
        strings_count(reading->ids) * ROWS_PER_LOOKUP < stored_tracks(&store->cache->manifest);
    sqlite3_str *text = sqlite3_str_new(store->sql);
    for (size_t i = 0; i < reading->column_count; i++)
        sqlite3_str_appendf(text, ", trajdb_attribute.\"%w\"", reading->columns[i].name.text);
    char *columns = sqlite3_str_finish(text);
    sqlite3_stmt *select = NULL;
    Status status = columns
                        ? view_prepare(store, columns, looks_up ? "WHERE id = ?" : "", option, &select, error)
                        : sql_check(store, SQLITE_NOMEM, error);
    sqlite3_free(columns);
    if (!looks_up || status != TRAJDB_OK)
        return scan(reading, status, select, take_row, error);
    status = look_up_rows(reading, select, error);
    sqlite3_finalize(select);
    return status;
}

Status attributes_read(Store *store, const AttributeNames *names, const char *option, const StringList *ids,
                       Attributes *columns, Error *error) {
    const size_t first = columns->count;
    for (size_t i = 0; i < names->count; i++) {
        if (attributes_find(columns, names->items[i].text))
            continue;
        TRY(attributes_add_column(columns, &names->items[i], error));
        TRY(attribute_pad(&columns->items[columns->count - 1], strings_count(ids), error));
    }
    if (columns->count == first)
        return TRAJDB_OK;
    Reading reading = {.store = store,
                       .ids = ids,
                       .columns = columns->items + first,
                       .column_count = columns->count - first};
    return read_columns(&reading, option, error);
}
