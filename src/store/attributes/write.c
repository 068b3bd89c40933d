#include "store/attributes/write.h"

#include "store/attributes/view.h"
#include "store/schema.h"

// A statement takes many rows, which halves the time of each.
enum { STATEMENT_ROWS = 64 };

// A user's own index or column may refuse a value.
static Status run_change(Store *store, sqlite3_stmt *statement, Error *error) {
    const Status status = sql_run(store, statement, error);
    if (status == TRAJDB_BAD_DATABASE && sqlite3_errcode(store->sql) == SQLITE_CONSTRAINT)
        return FAIL(error, TRAJDB_CONFLICT,
                    "a constraint that was added to trajdb_attribute refuses the change: %s",
                    excerpt(text_of(sqlite3_errmsg(store->sql))).string);
    return status;
}

// ---- Rows ----

static Status insert_rows(Store *store, const StringList *ids, size_t first, size_t count, bool are_trips,
                          sqlite3_stmt **insert, Error *error) {
    if (first == 0 || count < STATEMENT_ROWS) {
        sqlite3_str *text = sqlite3_str_new(store->sql);
        sqlite3_str_appendall(text, "INSERT INTO main.trajdb_attribute (id, source) VALUES ");
        for (size_t i = 0; i < count; i++)
            sqlite3_str_appendall(text, i == 0 ? "(?, ?)" : ", (?, ?)");
        sqlite3_str_appendall(text, " ON CONFLICT (id) DO NOTHING");
        sqlite3_finalize(*insert);
        *insert = NULL;
        SQL_TRY(sql_prepare(store, text, insert));
    }
    for (size_t i = 0; i < count; i++) {
        const Text id = strings_at(ids, first + i);
        SQL_TRY(sqlite3_bind_text(*insert, (int)(2 * i + 1), id.bytes, (int)id.length, SQLITE_STATIC));
        SQL_TRY(sqlite3_bind_text(*insert, (int)(2 * i + 2), id.bytes, (int)source_of(id, are_trips).length,
                                  SQLITE_STATIC));
    }
    return run_change(store, *insert, error);
}

Status attributes_add_rows(Transaction *transaction, const StringList *ids, bool are_trips, Error *error) {
    Store *store = transaction->store;
    const int changes_before = sqlite3_total_changes(store->sql);
    sqlite3_stmt *insert = NULL;
    Status status = TRAJDB_OK;
    for (size_t first = 0; status == TRAJDB_OK && first < strings_count(ids); first += STATEMENT_ROWS)
        status = insert_rows(store, ids, first, MIN(strings_count(ids) - first, STATEMENT_ROWS), are_trips,
                             &insert, error);
    sqlite3_finalize(insert);
    transaction->has_changes |= sqlite3_total_changes(store->sql) != changes_before;
    return status;
}

Status attributes_delete(Store *store, const StringList *ids, Error *error) {
    return sql_run_for_each(store, "DELETE FROM main.trajdb_attribute WHERE id = ?", ids, error);
}

static Status add_filling(void *text, sqlite3_stmt *column, Error *error) {
    const char *name = (const char *)sqlite3_column_text(column, 0);
    if (!name)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    sqlite3_str_appendf(text, ", \"%w\" = coalesce(new.\"%w\", old.\"%w\")", name, name, name);
    return TRAJDB_OK;
}

static Status run_on_pair(Store *store, sqlite3_stmt *statement, const char *id, const char *name,
                          Error *error) {
    SQL_TRY(sqlite3_bind_text(statement, 1, id, -1, SQLITE_STATIC));
    SQL_TRY(sqlite3_bind_text(statement, 2, name, -1, SQLITE_STATIC));
    return run_change(store, statement, error);
}

static Status fill_from(Store *store, const char *id, const char *name, Error *error) {
    sqlite3_str *text = sqlite3_str_new(store->sql);
    sqlite3_str_appendall(text, "UPDATE main.trajdb_attribute AS new SET id = ?2");
    Status status = sql_each_row(store, "SELECT name FROM pragma_table_info('trajdb_attribute') WHERE pk = 0",
                                 add_filling, text, error);
    sqlite3_str_appendall(text, " FROM main.trajdb_attribute AS old WHERE old.id = ?1 AND new.id = ?2");
    sqlite3_stmt *update = NULL;
    const int code = sql_prepare(store, text, &update);
    status = status == TRAJDB_OK ? sql_check(store, code, error) : status;
    status = status == TRAJDB_OK ? run_on_pair(store, update, id, name, error) : status;
    sqlite3_finalize(update);
    return status;
}

Status attributes_move(Store *store, const char *id, const char *name, Error *error) {
    sqlite3_stmt *statement = NULL;
    TRY(sql_statement(store,
                      "UPDATE main.trajdb_attribute SET id = ?2 WHERE id = ?1 AND NOT EXISTS"
                      " (SELECT 1 FROM main.trajdb_attribute WHERE id = ?2)",
                      &statement, error));
    TRY(run_on_pair(store, statement, id, name, error));
    if (sqlite3_changes(store->sql) > 0)
        return TRAJDB_OK;
    TRY(fill_from(store, id, name, error));
    TRY(sql_statement(store, "DELETE FROM main.trajdb_attribute WHERE id = ?1 AND id <> ?2", &statement,
                      error));
    return run_on_pair(store, statement, id, name, error);
}

// ---- Values ----

typedef struct Writer {
    Transaction *transaction;
    const AttributeTable *table;
    bool overwrites;
    bool ids_are_trips;
    sqlite3_stmt *select, *update;
    StringList *changed_ids;
    size_t disagreeing;

    // For a listed table: the stored ids that it has rows for, with those rows.
    StringList ids;
    U32s rows;
    Bytes rows_are_used;
} Writer;

static Status add_column(Writer *writer, const char *name, Error *error) {
    Store *store = writer->transaction->store;
    sqlite3_stmt *find = NULL;
    TRY(sql_statement(store,
                      "SELECT 1 FROM pragma_table_xinfo('trajdb_attribute') WHERE name = ? COLLATE NOCASE",
                      &find, error));
    SQL_TRY(sqlite3_bind_text(find, 1, name, -1, SQLITE_STATIC));
    const int found = sqlite3_step(find);
    SQL_TRY(found);
    SQL_TRY(sqlite3_reset(find));
    if (found == SQLITE_ROW)
        return TRAJDB_OK;
    writer->transaction->has_changes = true;
    char *addition = sqlite3_mprintf("ALTER TABLE main.trajdb_attribute ADD \"%w\"", name);
    const Status status =
        addition ? schema_alter(store, addition, error) : sql_check(store, SQLITE_NOMEM, error);
    sqlite3_free(addition);
    return status;
}

// The id is parameter 1 of both statements.
static Status prepare(Writer *writer, Error *error) {
    Store *store = writer->transaction->store;
    const Attributes *columns = &writer->table->columns;
    for (size_t i = 0; i < columns->count; i++)
        TRY(add_column(writer, columns->items[i].name.text, error));
    sqlite3_str *text = sqlite3_str_new(store->sql);
    for (size_t i = 0; i < columns->count; i++)
        sqlite3_str_appendf(text, "%s \"%w\"", i == 0 ? "SELECT" : ",", columns->items[i].name.text);
    sqlite3_str_appendall(text, " FROM main.trajdb_attribute WHERE id = ?1");
    SQL_TRY(sql_prepare(store, text, &writer->select));
    text = sqlite3_str_new(store->sql);
    sqlite3_str_appendall(text, "UPDATE main.trajdb_attribute SET");
    for (size_t i = 0; i < columns->count; i++)
        sqlite3_str_appendf(text, "%s \"%w\" = ?%d", i == 0 ? "" : ",", columns->items[i].name.text,
                            (int)i + 2);
    sqlite3_str_appendall(text, " WHERE id = ?1");
    return sql_check(store, sql_prepare(store, text, &writer->update), error);
}

typedef enum Verdict { STAYS, CHANGES, DISAGREES } Verdict;

// A source is always text, and is never missing. While it is still the automatic source, it yields as a
// missing value does.
static Status judge(const Writer *writer, Text id, int column, trajdb_datum given, Verdict *verdict,
                    Error *error) {
    trajdb_datum stored;
    TRY(view_datum(writer->transaction->store, writer->select, column, &stored, error));
    const bool is_source = names_equal(writer->table->columns.items[column].name.text, "source");
    const bool is_open = stored.type == TRAJDB_DATUM_NULL ||
                         (is_source && stored.type == TRAJDB_DATUM_TEXT &&
                          text_equal(text_of(stored.text), source_of(id, writer->ids_are_trips)));
    if (datums_equal(given, stored) ||
        (given.type == TRAJDB_DATUM_NULL && (is_source || !writer->overwrites)))
        *verdict = STAYS;
    else
        *verdict = is_open || writer->overwrites ? CHANGES : DISAGREES;
    return TRAJDB_OK;
}

static Status write_row(Writer *writer, Text id, size_t row, Error *error) {
    Store *store = writer->transaction->store;
    SQL_TRY(sqlite3_bind_text(writer->select, 1, id.bytes, (int)id.length, SQLITE_STATIC));
    const int found = sqlite3_step(writer->select);
    SQL_TRY(found);
    if (found != SQLITE_ROW)
        return DAMAGED(error, "a row of trajdb_attribute cannot be found");
    bool changes = false;
    bool disagrees = false;
    for (int column = 0; (size_t)column < writer->table->columns.count; column++) {
        const trajdb_datum given = attribute_at(&writer->table->columns.items[column], row);
        Verdict verdict = STAYS;
        TRY(judge(writer, id, column, given, &verdict, error));
        SQL_TRY(verdict == CHANGES ? view_bind(writer->update, column + 2, given)
                                   : sqlite3_bind_value(writer->update, column + 2,
                                                        sqlite3_column_value(writer->select, column)));
        changes |= verdict == CHANGES;
        disagrees |= verdict == DISAGREES;
    }
    SQL_TRY(sqlite3_reset(writer->select));
    writer->disagreeing += disagrees;
    if (!changes)
        return TRAJDB_OK;
    TRY(strings_add(writer->changed_ids, id, error));
    SQL_TRY(sqlite3_bind_text(writer->update, 1, id.bytes, (int)id.length, SQLITE_STATIC));
    return run_change(store, writer->update, error);
}

// Without `rows`, each id has the row with its own number.
static Status write_rows(Writer *writer, const StringList *ids, const uint32_t *rows, Error *error) {
    Monitor *monitor = writer->transaction->store->monitor;
    TRY(prepare(writer, error));
    for (size_t i = 0; i < strings_count(ids); i++) {
        if (i % 1024 == 0)
            TRY(monitor_progress(monitor, "writing attributes", i, strings_count(ids), error));
        TRY(write_row(writer, strings_at(ids, i), rows ? rows[i] : i, error));
    }
    if (writer->disagreeing > 0)
        monitor_note(monitor,
                     "stored trajectories that keep a value other than the file's: %zu; ⟦replace⟧ or "
                     "⟦attributes⟧ would change it",
                     writer->disagreeing);
    return TRAJDB_OK;
}

static Status find_listed_row(void *context, sqlite3_stmt *stored, Error *error) {
    Writer *writer = context;
    const char *id = NULL;
    const char *source = NULL;
    TRY(view_text(writer->transaction->store, stored, 0, &id, error));
    TRY(view_text(writer->transaction->store, stored, 1, &source, error));
    const uint32_t rows[] = {strings_find(&writer->table->ids, id),
                             strings_find(&writer->table->ids, source)};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i] != NO_NUMBER)
            writer->rows_are_used.items[rows[i]] = true;
    if (rows[0] == NO_NUMBER && rows[1] == NO_NUMBER)
        return TRAJDB_OK;
    TRY(ARRAY_PUSH(writer->rows, rows[rows[0] == NO_NUMBER], error));
    return strings_add(&writer->ids, text_of(id), error);
}

static Status write_listed(Writer *writer, Error *error) {
    Store *store = writer->transaction->store;
    const StringList *listed = &writer->table->ids;
    TRY(ALLOCATE(writer->rows_are_used.items, strings_count(listed), error));
    TRY(sql_each_row(store, "SELECT id, source FROM main.trajdb_attribute", find_listed_row, writer, error));
    size_t unused = 0;
    Excerpt example = {{0}};
    for (size_t row = 0; row < strings_count(listed); row++)
        if (!writer->rows_are_used.items[row] && unused++ == 0)
            example = excerpt(strings_at(listed, row));
    if (unused == strings_count(listed))
        return FAIL(error, TRAJDB_NOT_FOUND,
                    "no id in ⟦attributes⟧, such as '%s', is the id or the source of a stored trajectory; "
                    "name the right column with ⟦id⟧",
                    example.string);
    if (unused > 0)
        monitor_warn(store->monitor,
                     "%zu of the ids in ⟦attributes⟧, such as '%s', are not stored, and were left out",
                     unused, example.string);
    return write_rows(writer, &writer->ids, writer->rows.items, error);
}

static Status write_table(Writer writer, bool is_listed, Error *error) {
    if (writer.table->columns.count == 0)
        return TRAJDB_OK;
    const Status status =
        is_listed ? write_listed(&writer, error) : write_rows(&writer, &writer.table->ids, NULL, error);
    sqlite3_finalize(writer.select);
    sqlite3_finalize(writer.update);
    strings_free(&writer.ids);
    ARRAY_FREE(writer.rows);
    ARRAY_FREE(writer.rows_are_used);
    return status;
}

Status attributes_write(Transaction *transaction, const IngestedAttributes *attributes, bool replaces,
                        trajdb_ingest_report *report, Error *error) {
    const int changes_before = sqlite3_total_changes(transaction->store->sql);
    StringList changed_ids = {0};
    U32s order = {0};
    const Writer kept = {.transaction = transaction,
                         .table = &attributes->kept,
                         .overwrites = replaces,
                         .ids_are_trips = attributes->ids_are_trips,
                         .changed_ids = &changed_ids};
    const Writer listed = {.transaction = transaction,
                           .table = &attributes->listed,
                           .overwrites = true,
                           .changed_ids = &changed_ids};
    Status status = write_table(kept, false, error);
    if (status == TRAJDB_OK)
        status = write_table(listed, true, error);
    if (status == TRAJDB_OK)
        status = strings_sort_unique(&changed_ids, &order, error);
    report->attributes_changed = strings_count(&changed_ids);
    transaction->has_changes |= sqlite3_total_changes(transaction->store->sql) != changes_before;
    strings_free(&changed_ids);
    ARRAY_FREE(order);
    return status;
}
