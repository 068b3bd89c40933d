// Has SQLite evaluate the user's expression.
#include "store/attributes/read.h"
#include "store/attributes/view.h"

enum { INSTRUCTIONS_PER_POLL = 100000 };

typedef struct Where {
    Store *store;
    const trajdb_filter *filter;
    Bytes expression; // with a NUL
    const StringList *ids;
    size_t hint;
    char *passes; // for each id
    sqlite3_stmt *select;
} Where;

// The length of a string, a quoted name or a comment that starts here, or else 1.
static size_t token_length(const char *at) {
    static const char *const PAIRS[][2] = {{"'", "'"}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        if (strncmp(at, PAIRS[i][0], strlen(PAIRS[i][0])) != 0)
            continue;
        const char *end = strstr(at + strlen(PAIRS[i][0]), PAIRS[i][1]);
        return end ? (size_t)(end - at) + strlen(PAIRS[i][1]) : strlen(at);
    }
    return 1;
}

// SQLite takes an unknown "name" for a string, so `"colour" <> 1` would be true of every trajectory. That
// cannot be turned off on another program's connection, but it never happens to a `name`.
static Status requote_names(const char *at, Bytes *expression, Error *error) {
    for (bool is_in_name = false; *at;) {
        const bool is_doubled = is_in_name && at[0] == '"' && at[1] == '"';
        const size_t length = is_doubled ? 2 : is_in_name ? 1 : token_length(at);
        const Text token = is_doubled                 ? text_of("\"")
                           : *at == '"'               ? text_of("`")
                           : is_in_name && *at == '`' ? text_of("``")
                                                      : (Text){at, length};
        TRY(bytes_append(expression, token.bytes, token.length, error));
        is_in_name ^= *at == '"' && !is_doubled;
        at += length;
    }
    return ARRAY_PUSH(*expression, '\0', error);
}

static Status prepare_as(Where *where, const char *form, Error *error) {
    sqlite3_finalize(where->select);
    where->select = NULL;
    char *tail = sqlite3_mprintf(form, where->expression.items);
    const Status status = tail ? view_prepare(where->store, "", tail, "where", &where->select, error)
                               : sql_check(where->store, SQLITE_NOMEM, error);
    sqlite3_free(tail);
    return status;
}

// Text that breaks out of one of these two settings does not fit the other, so only one whole expression fits
// both. The line ends any comment.
static Status prepare(Where *where, Error *error) {
    if (text_trim(text_of(where->filter->where)).length == 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦where⟧ is empty");
    TRY(requote_names(where->filter->where, &where->expression, error));
    TRY(prepare_as(where, "WHERE CASE WHEN %s\nTHEN 1 END", error));
    return prepare_as(where, "WHERE (%s\n)", error);
}

static size_t find_param(const trajdb_filter *filter, const char *name) {
    size_t number = 0;
    while (number < filter->param_count && !(name && strcmp(name + 1, filter->param_names[number]) == 0))
        number++;
    return number;
}

// SQLite would take a parameter with no value for NULL, and keep no trajectory.
static Status bind_params(const Where *where, Error *error) {
    const trajdb_filter *filter = where->filter;
    Store *store = where->store;
    const int count = sqlite3_bind_parameter_count(where->select);
    if (!filter->param_names && (size_t)count != filter->param_count)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦where⟧ has %d parameter%s, but ⟦params⟧ has %zu", count,
                    count == 1 ? "" : "s", filter->param_count);
    for (int parameter = 1; parameter <= count; parameter++) {
        const char *name = sqlite3_bind_parameter_name(where->select, parameter);
        const size_t number = filter->param_names ? find_param(filter, name) : (size_t)parameter - 1;
        if (number == filter->param_count)
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦params⟧ has no value for the parameter %s of ⟦where⟧",
                        excerpt(text_of(name ? name : "?")).string);
        const int code = view_bind(where->select, parameter, filter->params[number]);
        if (code == SQLITE_MISUSE || code == SQLITE_TOOBIG)
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "value %zu of ⟦params⟧ is too long, or of no known type",
                        number + 1);
        SQL_TRY(code);
    }
    return TRAJDB_OK;
}

static Status mark_row(void *context, sqlite3_stmt *row, Error *error) {
    Where *where = context;
    const char *id = NULL;
    TRY(view_text(where->store, row, 0, &id, error));
    const uint32_t number = strings_find_next(where->ids, id, &where->hint);
    if (number != NO_NUMBER)
        where->passes[number] = true;
    return TRAJDB_OK;
}

static Status evaluate(Where *where, Error *error) {
    Store *store = where->store;
    TRY(prepare(where, error));
    TRY(bind_params(where, error));
    const Status status = sql_visit_rows(store, where->select, mark_row, where, error);
    const int code = sqlite3_errcode(store->sql);
    // A function may fail on a value, as json_extract does on text that is not JSON.
    if (status != TRAJDB_OK &&
        (code == SQLITE_ERROR || code == SQLITE_TOOBIG || code == SQLITE_MISMATCH || code == SQLITE_READONLY))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦where⟧: %s", sqlite3_errmsg(store->sql));
    return status;
}

static int is_interrupted(void *monitor) {
    Error ignored;
    return monitor_poll(monitor, &ignored) != TRAJDB_OK;
}

// The expression may use the user's views. Even a SELECT can write,
// through the table pragma_optimize. Another program's connection stays as that program has set it.
static Status admit_expression(Store *store, bool admits, Error *error) {
    if (store->borrowed)
        return TRAJDB_OK;
    sqlite3_progress_handler(store->sql, INSTRUCTIONS_PER_POLL, admits ? is_interrupted : NULL,
                             store->monitor);
    SQL_TRY(sqlite3_db_config(store->sql, SQLITE_DBCONFIG_ENABLE_VIEW, admits, NULL));
    return admits ? sql_execute(store, "PRAGMA query_only = ON", error) : TRAJDB_OK;
}

static Status list_passing(Where *where, U32s *passing, Error *error) {
    const size_t count = strings_count(where->ids);
    TRY(ALLOCATE(where->passes, count, error));
    TRY(admit_expression(where->store, true, error));
    TRY(evaluate(where, error));
    TRY(admit_expression(where->store, false, error));
    TRY(ARRAY_RESERVE(*passing, count, error));
    passing->count = 0;
    for (uint32_t number = 0; number < count; number++) {
        passing->items[passing->count] = number;
        passing->count += (size_t)where->passes[number];
    }
    return TRAJDB_OK;
}

Status attributes_where(Store *store, const trajdb_filter *filter, const StringList *ids, U32s *passing,
                        Error *error) {
    Where where = {.store = store, .filter = filter, .ids = ids};
    const Status status = list_passing(&where, passing, error);
    sqlite3_finalize(where.select);
    ARRAY_FREE(where.expression);
    free(where.passes);
    return status;
}
