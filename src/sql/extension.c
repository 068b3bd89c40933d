// The SQL functions, which docs/sql.md describes.
#include <stdio.h>
#include <string.h>

#include "sql/table_function.h"

SQLITE_EXTENSION_INIT1

// The last arguments of every function that scores.
#define SCORING "measure", "alpha", "max_dist", "eps"
enum { MEASURE, ALPHA, MAX_DIST, EPS, SCORING_ARGUMENTS };

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        const trajdb_status tried = (call);                                                                  \
        if (tried != TRAJDB_OK)                                                                              \
            return tried;                                                                                    \
    } while (0)

static trajdb_status refuse(trajdb_status status, const char *cause, trajdb_error *error) {
    (void)snprintf(error->message, sizeof error->message, "%s", cause);
    return error->status = status;
}

static bool is_given(sqlite3_value *value) {
    return value && sqlite3_value_type(value) != SQLITE_NULL;
}

// NULL for an argument that is not given.
static trajdb_status read_text(sqlite3_value *value, const char **text, trajdb_error *error) {
    *text = is_given(value) ? (const char *)sqlite3_value_text(value) : NULL;
    if (is_given(value) && !*text)
        return refuse(TRAJDB_NO_MEMORY, "out of memory", error);
    if (*text && strlen(*text) != (size_t)sqlite3_value_bytes(value))
        return refuse(TRAJDB_BAD_ARGUMENT, "an argument has a NUL character", error);
    return TRAJDB_OK;
}

static trajdb_status read_length(sqlite3_value *value, double *metres, trajdb_error *error) {
    const char *text = NULL;
    TRY(read_text(value, &text, error));
    return text ? trajdb_parse_length(text, metres, error) : TRAJDB_OK;
}

static trajdb_status read_scoring(sqlite3_value **arguments, trajdb_query_options *options,
                                  trajdb_error *error) {
    sqlite3_value *alpha = arguments[ALPHA];
    if (is_given(alpha) && sqlite3_value_type(alpha) != SQLITE_INTEGER &&
        sqlite3_value_type(alpha) != SQLITE_FLOAT)
        return refuse(TRAJDB_BAD_ARGUMENT, "alpha, which follows the measure, must be a number or NULL",
                      error);
    options->alpha = is_given(alpha) ? sqlite3_value_double(alpha) : TRAJDB_AUTO;
    TRY(read_text(arguments[MEASURE], &options->measure, error));
    TRY(read_length(arguments[MAX_DIST], &options->max_dist_m, error));
    return read_length(arguments[EPS], &options->eps_m, error);
}

static trajdb_status read_k(sqlite3_value *k, trajdb_query_options *options, trajdb_error *error) {
    if (is_given(k) && (sqlite3_value_type(k) != SQLITE_INTEGER || sqlite3_value_int64(k) < 1))
        return refuse(TRAJDB_BAD_ARGUMENT, "k must be a whole number from 1 up, or NULL", error);
    options->k = is_given(k) ? (uint64_t)sqlite3_value_int64(k) : 0;
    return TRAJDB_OK;
}

static trajdb_status read_threshold(sqlite3_value *value, trajdb_query_options *options,
                                    trajdb_error *error) {
    const char *text = NULL;
    TRY(read_text(value, &text, error));
    return text ? trajdb_parse_threshold(text, options->measure, &options->threshold, error) : TRAJDB_OK;
}

// In topk and points, an id that is left out means all, and one that is NULL none.
static trajdb_status topk(trajdb *db, sqlite3_value **arguments, void *rows, trajdb_error *error) {
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    const char *id = NULL;
    TRY(read_text(arguments[0], &id, error));
    TRY(read_k(arguments[1], &options, error));
    TRY(read_scoring(arguments + 2, &options, error));
    TRY(read_threshold(arguments[2 + SCORING_ARGUMENTS], &options, error));
    const trajdb_queries queries = {.size = sizeof queries, .ids = id ? &id : NULL, .id_count = 1};
    return arguments[0] && !id ? TRAJDB_OK
                               : trajdb_topk(db, &queries, &options, collect_matches, rows, NULL, error);
}

static trajdb_status points(trajdb *db, sqlite3_value **arguments, void *rows, trajdb_error *error) {
    const char *id = NULL;
    TRY(read_text(arguments[0], &id, error));
    const trajdb_selection selection = {.size = sizeof selection, .ids = id ? &id : NULL, .id_count = 1};
    return arguments[0] && !id ? TRAJDB_OK : trajdb_export(db, &selection, collect_points, rows, error);
}

static trajdb_status join(trajdb *db, sqlite3_value **arguments, void *rows, trajdb_error *error) {
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    TRY(read_scoring(arguments + 1, &options, error));
    TRY(read_threshold(arguments[0], &options, error));
    TRY(read_k(arguments[1 + SCORING_ARGUMENTS], &options, error));
    return trajdb_join(db, NULL, &options, collect_pairs, rows, NULL, error);
}

static const TableFunction TABLE_FUNCTIONS[] = {
    {"trajdb_topk", MATCHES, topk, {"for_id", "k", SCORING, "threshold"}},
    {"trajdb_join", PAIRS, join, {"threshold", SCORING, "k"}},
    {"trajdb_points", POINTS, points, {"for_id"}},
};

static trajdb_status score(trajdb *db, sqlite3_value **arguments, void *context, trajdb_error *error) {
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    const char *a = NULL;
    const char *b = NULL;
    double found = 0;
    TRY(read_text(arguments[0], &a, error));
    TRY(read_text(arguments[1], &b, error));
    TRY(read_scoring(arguments + 2, &options, error));
    if (!a || !b)
        return TRAJDB_OK;
    TRY(trajdb_score(db, a, b, &options, &found, error));
    sqlite3_result_double(context, found);
    return TRAJDB_OK;
}

static void call_score(sqlite3_context *context, int count, sqlite3_value **values) {
    sqlite3_value *arguments[MOST_ARGUMENTS] = {0};
    for (int i = 0; i < count; i++)
        arguments[i] = values[i];
    trajdb_error error;
    const trajdb_status status = host_run(sqlite3_user_data(context), score, arguments, context, &error);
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
    for (int count = 2; count <= 2 + SCORING_ARGUMENTS && code == SQLITE_OK; count++)
        code = sqlite3_create_function_v2(connection, "trajdb_score", count, SQLITE_UTF8, host_retain(host),
                                          call_score, NULL, NULL, host_release);
    host_release(host);
    return code;
}
