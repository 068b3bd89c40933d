// The SQL functions, which docs/sql.md describes.
#include <stdio.h>

#include "sql/table_function.h"

SQLITE_EXTENSION_INIT1

// An id that is left out stands for every trajectory, and an id that is NULL for none.
static bool has_null_id(const Call *call) {
    return call->id_count > 0 && !call->ids[0];
}

static trajdb_status topk(const Call *call, void *collection, trajdb_error *error) {
    Collection *matches = collection;
    collection_start(matches, TRAJDB_RESULT_MATCHES, call->settings->query);
    const trajdb_queries queries = {
        .size = sizeof queries, .ids = call->id_count > 0 ? call->ids : NULL, .id_count = call->id_count};
    return has_null_id(call) ? TRAJDB_OK
                             : trajdb_topk(call->db, &queries, call->settings->query, trajdb_rows_of_matches,
                                           &matches->rows, NULL, error);
}

static trajdb_status join(const Call *call, void *collection, trajdb_error *error) {
    Collection *pairs = collection;
    collection_start(pairs, TRAJDB_RESULT_PAIRS, call->settings->query);
    return trajdb_join(call->db, NULL, call->settings->query, trajdb_rows_of_pairs, &pairs->rows, NULL,
                       error);
}

static trajdb_status points(const Call *call, void *collection, trajdb_error *error) {
    Collection *rows = collection;
    collection_start(rows, TRAJDB_RESULT_POINTS, call->settings->query);
    trajdb_selection *selection = call->settings->selection;
    selection->ids = call->id_count > 0 ? call->ids : NULL;
    selection->id_count = call->id_count;
    return has_null_id(call) ? TRAJDB_OK
                             : trajdb_export(call->db, selection, trajdb_rows_of_points, &rows->rows, error);
}

#define SCORING "measure", "alpha", "max_dist", "eps"

static const TableFunction TABLE_FUNCTIONS[] = {
    {"trajdb_topk", TRAJDB_CALL_TOPK, TRAJDB_RESULT_MATCHES, topk, {"for_id", "k", SCORING, "threshold"}},
    {"trajdb_join", TRAJDB_CALL_JOIN, TRAJDB_RESULT_PAIRS, join, {"threshold", SCORING, "k"}},
    {"trajdb_points", TRAJDB_CALL_EXPORT, TRAJDB_RESULT_POINTS, points, {"for_id"}},
};

// A scalar function cannot take arguments by name.
static const char *const SCORE_ARGUMENTS[] = {"a", "b", SCORING, "no_idf", "direction"};

static trajdb_status score(const Call *call, void *context, trajdb_error *error) {
    if (!call->ids[0] || !call->ids[1])
        return TRAJDB_OK;
    double found = 0;
    const trajdb_status status =
        trajdb_score(call->db, call->ids[0], call->ids[1], call->settings->query, &found, error);
    if (status == TRAJDB_OK)
        sqlite3_result_double(context, found);
    return status;
}

static void call_score(sqlite3_context *context, int count, sqlite3_value **values) {
    Argument arguments[COUNT_OF(SCORE_ARGUMENTS)];
    for (int i = 0; i < count; i++)
        arguments[i] = (Argument){trajdb_option_named(SCORE_ARGUMENTS[i]), values[i]};
    trajdb_error error;
    const trajdb_status status =
        host_run(sqlite3_user_data(context), score, arguments, (size_t)count, context, &error);
    if (status == TRAJDB_OK)
        return;
    char message[sizeof error.message + 16];
    (void)snprintf(message, sizeof message, "trajdb_score: %s", error.message);
    sqlite3_result_error(context, message, -1);
    sqlite3_result_error_code(context, sqlite_code_for(status));
}

// SQLite works this name out from that of the file.
int sqlite3_trajdbsqlite_init(sqlite3 *connection, char **message, const sqlite3_api_routines *api) {
    SQLITE_EXTENSION_INIT2(api)
    if (sqlite3_libversion_number() < 3034000) {
        *message = sqlite3_mprintf("trajdb needs SQLite 3.34 or later, not %s", sqlite3_libversion());
        return SQLITE_ERROR;
    }
    Host *host = host_new(connection);
    if (!host)
        return SQLITE_NOMEM;
    int code = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(TABLE_FUNCTIONS) && code == SQLITE_OK; i++)
        code = table_function_register(host, &TABLE_FUNCTIONS[i]);
    for (int count = 2; count <= (int)COUNT_OF(SCORE_ARGUMENTS) && code == SQLITE_OK; count++)
        code = sqlite3_create_function_v2(connection, "trajdb_score", count, SQLITE_UTF8, host_retain(host),
                                          call_score, NULL, NULL, host_release);
    host_release(host);
    return code;
}
