#include "store/attributes/view.h"

#include <stdio.h>

#include "store/schema.h"

// As time_format spells it. SQL's % keeps the sign, so a time before 1970 needs the second turn.
// clang-format off
#define FRACTION(time) "((" time " % 1000000 + 1000000) % 1000000)"
#define TIME_AS_TEXT(time) \
    "strftime('%Y-%m-%dT%H:%M:%S', (" time " - " FRACTION(time) ") / 1000000, 'unixepoch') || CASE" \
    " WHEN " time " % 1000 THEN printf('.%06dZ', " FRACTION(time) ")" \
    " WHEN " time " % 1000000 THEN printf('.%03dZ', " FRACTION(time) " / 1000) ELSE 'Z' END"

static const char PROFILE_COLUMNS[] =
    "s.points AS points, s.keywords AS keywords, "
    TIME_AS_TEXT("s.first_time_us") " AS first_time, " TIME_AS_TEXT("s.last_time_us") " AS last_time, "
    "s.min_lat AS min_lat, s.max_lat AS max_lat, s.min_lon AS min_lon, s.max_lon AS max_lon, "
    "s.radius_m AS radius_m, (s.last_time_us - s.first_time_us) / 1e6 AS duration_s, "
    "s.first_time_us AS first_time_us, s.last_time_us AS last_time_us";
// clang-format on

// Joining the two tables takes several times as long as reading one, so a statement gets only what it needs.
typedef enum Scope { SCOPE_ATTRIBUTES, SCOPE_PROFILES, SCOPE_BOTH } Scope;

static void append_view(const Store *store, sqlite3_str *text, Scope scope) {
    const bool is_old = store->version < 2;
    sqlite3_str_appendall(text, scope == SCOPE_PROFILES ? "(SELECT s.id AS id" : "(SELECT a.*");
    if (scope != SCOPE_ATTRIBUTES)
        sqlite3_str_appendf(text, ", %s%s", PROFILE_COLUMNS, is_old ? "" : ", s.length_m AS length_m");
    sqlite3_str_appendall(text, " FROM");
    if (scope != SCOPE_PROFILES)
        sql_append(store, text,
                   is_old ? " (SELECT id, CAST(" SOURCE_IN_VERSION_1
                            " AS TEXT) AS source FROM main.stat_info) AS a"
                          : " main.trajdb_attribute AS a");
    if (scope != SCOPE_ATTRIBUTES)
        sql_append(store, text,
                   scope == SCOPE_BOTH ? " JOIN main.stat_info AS s ON s.id = a.id" : " main.stat_info AS s");
    sqlite3_str_appendall(text, ") AS trajdb_attribute");
}

static int try_scope(Store *store, Scope scope, const char *columns, const char *tail,
                     sqlite3_stmt **statement) {
    sqlite3_str *text = sqlite3_str_new(store->sql);
    sqlite3_str_appendf(text, "SELECT id%s FROM ", columns);
    append_view(store, text, scope);
    sqlite3_str_appendf(text, " %s", tail);
    return sql_prepare(store, text, statement);
}

Status view_list_columns(sqlite3_stmt *statement, int first, const char *separator, Bytes *list,
                         Error *error) {
    list->count = 0;
    for (int column = first; column < sqlite3_column_count(statement); column++) {
        const char *name = sqlite3_column_name(statement, column);
        if (!name)
            return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
        TRY(attribute_name_spell(name, separator, list, error));
    }
    return ARRAY_PUSH(*list, '\0', error);
}

// If the view alone fails too, the fault is the file's.
static Status refuse(Store *store, const char *option, Error *error) {
    Text said = text_of(sqlite3_errmsg(store->sql));
    const bool is_qualified = text_take_prefix(&said, "no such column: trajdb_attribute.");
    char reason[256];
    (void)snprintf(reason, sizeof reason, "%.*s",
                   (int)text_valid_length((Text){said.bytes, MIN(said.length, sizeof reason - 1)}),
                   said.bytes);
    sqlite3_stmt *all = NULL;
    Bytes list = {0};
    Status status = sql_check(store, try_scope(store, SCOPE_BOTH, ", *", "", &all), error);
    if (status == TRAJDB_OK)
        status = view_list_columns(all, 1, ", ", &list, error);
    if (status == TRAJDB_OK)
        status = FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧: %s%s; the columns of %s are %s%s", option,
                      is_qualified ? "no such column: " : "", reason, store->path, list.items,
                      store->version < 2 ? "; 'trajdb upgrade' adds length_m" : "");
    sqlite3_finalize(all);
    ARRAY_FREE(list);
    return status;
}

// A user may add a column that has the name of one of stat_info's, and SQLite would take either.
static Status require_clear_names(Store *store, const char *columns, const char *tail, const char *option,
                                  Error *error) {
    sqlite3_stmt *all = NULL;
    TRY(sql_statement(store, "SELECT * FROM main.trajdb_attribute", &all, error));
    for (int column = 1; column < sqlite3_column_count(all); column++) {
        const char *name = sqlite3_column_name(all, column);
        if (!name)
            return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
        if (is_a_profile_column(name) && (strcasestr(columns, name) || strcasestr(tail, name)))
            return FAIL(error, TRAJDB_BAD_ARGUMENT,
                        "⟦%s⟧: '%s' is both an attribute and a column of 'list'; rename the attribute, as in "
                        "ALTER TABLE trajdb_attribute RENAME %s TO own_%s",
                        option, name, name, name);
    }
    return TRAJDB_OK;
}

Status view_prepare(Store *store, const char *columns, const char *tail, const char *option,
                    sqlite3_stmt **statement, Error *error) {
    if (store->version >= 2)
        TRY(require_clear_names(store, columns, tail, option, error));
    int code = SQLITE_ERROR;
    for (Scope scope = SCOPE_ATTRIBUTES; code == SQLITE_ERROR && scope <= SCOPE_BOTH; scope++)
        code = try_scope(store, scope, columns, tail, statement);
    if (code == SQLITE_TOOBIG)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ is too long for SQLite", option);
    return code == SQLITE_ERROR ? refuse(store, option, error) : sql_check(store, code, error);
}

Status view_text(Store *store, sqlite3_stmt *row, int column, const char **text, Error *error) {
    const char *found = (const char *)sqlite3_column_text(row, column);
    *text = found ? found : "";
    return found ? TRAJDB_OK : sql_check(store, sqlite3_errcode(store->sql), error);
}

Status view_datum(Store *store, sqlite3_stmt *row, int column, trajdb_datum *datum, Error *error) {
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL:
        *datum = (trajdb_datum){0};
        return TRAJDB_OK;
    case SQLITE_INTEGER:
        *datum = (trajdb_datum){.type = TRAJDB_DATUM_INTEGER, .integer = sqlite3_column_int64(row, column)};
        return TRAJDB_OK;
    case SQLITE_FLOAT:
        *datum = (trajdb_datum){.type = TRAJDB_DATUM_REAL, .real = sqlite3_column_double(row, column)};
        return TRAJDB_OK;
    default:
        *datum = (trajdb_datum){.type = TRAJDB_DATUM_TEXT};
        return view_text(store, row, column, &datum->text, error);
    }
}

int view_bind(sqlite3_stmt *statement, int parameter, trajdb_datum datum) {
    switch (datum.type) {
    case TRAJDB_DATUM_NULL:
        return sqlite3_bind_null(statement, parameter);
    case TRAJDB_DATUM_INTEGER:
        return sqlite3_bind_int64(statement, parameter, datum.integer);
    case TRAJDB_DATUM_REAL:
        return sqlite3_bind_double(statement, parameter, datum.real);
    case TRAJDB_DATUM_TEXT:
        return sqlite3_bind_text(statement, parameter, datum.text, -1, SQLITE_STATIC);
    }
    return SQLITE_MISUSE;
}
