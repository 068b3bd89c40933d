// The SQL functions, which docs/sql.md describes.
#include <stdio.h>
#include <string.h>

#include "sql/table_function.h"

SQLITE_EXTENSION_INIT1

// An id that is left out stands for every trajectory, and an id that is NULL for none.
static bool has_null_id(const Call *call) {
    return call->id_count > 0 && !call->ids[0];
}

// An id that is not stored may be a query in GeoJSON, which starts as an object with a key.
static bool may_be_geojson(const Call *call, trajdb_status status) {
    static const char SPACE[] = " \t\r\n";
    if (status != TRAJDB_NOT_FOUND || call->id_count == 0 || call->id_is_a_condition)
        return false;
    const char *start = call->ids[0] + strspn(call->ids[0], SPACE);
    return start[0] == '{' && start[1 + strspn(start + 1, SPACE)] == '"';
}

static trajdb_status unless_unknown(const Call *call, trajdb_status status) {
    return status == TRAJDB_NOT_FOUND && call->id_is_a_condition ? TRAJDB_OK : status;
}

// Makes one call of the library, which hands its results to `sink`.
typedef trajdb_status (*Asker)(const Call *call, const trajdb_queries *queries, void *sink,
                               trajdb_error *error);

// Asks with the call's id as the query, which may be left out, or may be GeoJSON.
static trajdb_status ask(const Call *call, Asker asker, void *sink, trajdb_error *error) {
    if (has_null_id(call))
        return TRAJDB_OK;
    trajdb_queries queries = {.size = sizeof queries,
                              .ids = call->id_count > 0 ? call->ids : NULL,
                              .id_count = call->id_count,
                              .are_unfiltered = call->has_id_list};
    const trajdb_status status = asker(call, &queries, sink, error);
    if (!may_be_geojson(call, status))
        return unless_unknown(call, status);
    queries.content = call->ids[0];
    return asker(call, &queries, sink, error);
}

static trajdb_status ask_for_matches(const Call *call, const trajdb_queries *queries, void *rows,
                                     trajdb_error *error) {
    return trajdb_topk(call->db, queries, call->settings->query, trajdb_rows_of_matches, rows, NULL, error);
}

static trajdb_status topk(const Call *call, void *collection, trajdb_error *error) {
    Collection *matches = collection;
    collection_start(matches, TRAJDB_RESULT_MATCHES, call->settings->query);
    return ask(call, ask_for_matches, &matches->rows, error);
}

typedef struct Nearest {
    Collection *matches;
    size_t queries;
} Nearest;

static int take_one_query(void *context, const trajdb_matches *matches) {
    Nearest *nearest = context;
    return ++nearest->queries > 1 || trajdb_rows_of_matches(&nearest->matches->rows, matches);
}

static trajdb_status ask_for_nearest(const Call *call, const trajdb_queries *queries, void *nearest,
                                     trajdb_error *error) {
    return trajdb_topk(call->db, queries, call->settings->query, take_one_query, nearest, NULL, error);
}

static trajdb_status nearest(const Call *call, void *collection, trajdb_error *error) {
    if (call->id_count == 0)
        return fail(error, TRAJDB_BAD_ARGUMENT, "it needs an id, or a trajectory as GeoJSON");
    Nearest found = {collection, 0};
    collection_start(found.matches, TRAJDB_RESULT_MATCHES, call->settings->query);
    const trajdb_status status = ask(call, ask_for_nearest, &found, error);
    return found.queries > 1 ? fail(error, TRAJDB_BAD_ARGUMENT,
                                    "the GeoJSON has several trajectories; give one, or use trajdb_topk")
                             : status;
}

static trajdb_status join(const Call *call, void *collection, trajdb_error *error) {
    Collection *pairs = collection;
    collection_start(pairs, TRAJDB_RESULT_PAIRS, call->settings->query);
    return trajdb_join(call->db, NULL, call->settings->query, trajdb_rows_of_pairs, &pairs->rows, NULL,
                       error);
}

static trajdb_status ask_for_passes(const Call *call, const trajdb_queries *routes, void *rows,
                                    trajdb_error *error) {
    return trajdb_passes(call->db, routes, call->settings->query, trajdb_rows_of_passes, rows, NULL, error);
}

static trajdb_status passes(const Call *call, void *collection, trajdb_error *error) {
    collection_start(collection, TRAJDB_RESULT_PASSES, call->settings->query);
    return ask(call, ask_for_passes, &((Collection *)collection)->rows, error);
}

static trajdb_status ask_for_meetings(const Call *call, const trajdb_queries *queries, void *rows,
                                      trajdb_error *error) {
    return trajdb_meet(call->db, NULL, queries, call->settings->query, trajdb_rows_of_meetings, rows, NULL,
                       error);
}

static trajdb_status meet(const Call *call, void *collection, trajdb_error *error) {
    collection_start(collection, TRAJDB_RESULT_MEETINGS, call->settings->query);
    return ask(call, ask_for_meetings, &((Collection *)collection)->rows, error);
}

static trajdb_status hits(const Call *call, void *collection, trajdb_error *error) {
    Collection *found = collection;
    collection_start(found, TRAJDB_RESULT_HITS, call->settings->query);
    return trajdb_search(call->db, call->settings->query, trajdb_rows_of_hits, &found->rows, NULL, error);
}

static trajdb_status members(const Call *call, void *collection, trajdb_error *error) {
    Collection *found = collection;
    collection_start(found, TRAJDB_RESULT_MEMBERS, call->settings->query);
    return trajdb_cluster(call->db, call->settings->query, trajdb_rows_of_members, &found->rows, NULL, error);
}

static trajdb_status clusters(const Call *call, void *collection, trajdb_error *error) {
    Collection *found = collection;
    collection_start(found, TRAJDB_RESULT_CLUSTERS, call->settings->query);
    return trajdb_cluster_summary(call->db, call->settings->query, trajdb_rows_of_clusters, &found->rows,
                                  NULL, error);
}

static trajdb_status outliers(const Call *call, void *collection, trajdb_error *error) {
    Collection *found = collection;
    collection_start(found, TRAJDB_RESULT_OUTLIERS, call->settings->query);
    return trajdb_outliers(call->db, call->settings->query, trajdb_rows_of_outliers, &found->rows, NULL,
                           error);
}

static trajdb_status ask_for_guesses(const Call *call, const trajdb_queries *queries, void *rows,
                                     trajdb_error *error) {
    return trajdb_classify(call->db, queries, call->settings->query, trajdb_rows_of_guesses, rows, NULL,
                           error);
}

static trajdb_status guesses(const Call *call, void *collection, trajdb_error *error) {
    collection_start(collection, TRAJDB_RESULT_GUESSES, call->settings->query);
    return ask(call, ask_for_guesses, &((Collection *)collection)->rows, error);
}

static trajdb_status trials(const Call *call, void *collection, trajdb_error *error) {
    Collection *found = collection;
    collection_start(found, TRAJDB_RESULT_TRIALS, call->settings->query);
    return trajdb_evaluate(call->db, call->settings->query, trajdb_rows_of_trials, &found->rows, NULL, error);
}

static trajdb_status points(const Call *call, void *collection, trajdb_error *error) {
    Collection *rows = collection;
    collection_start(rows, TRAJDB_RESULT_POINTS, call->settings->query);
    trajdb_selection *selection = call->settings->selection;
    selection->ids = call->id_count > 0 ? call->ids : NULL;
    selection->id_count = call->id_count;
    return has_null_id(call) ? TRAJDB_OK
                             : unless_unknown(call, trajdb_export(call->db, selection, trajdb_rows_of_points,
                                                                  &rows->rows, error));
}

static trajdb_status defaults(const Call *call, void *collection, trajdb_error *error) {
    Collection *row = collection;
    trajdb_defaults found = {.size = sizeof found};
    collection_start(row, TRAJDB_RESULT_DEFAULTS, NULL);
    const trajdb_status status = trajdb_defaults_get(call->db, &found, error);
    if (status == TRAJDB_OK)
        (void)trajdb_rows_of_defaults(&row->rows, &found); // the collection sees a lack of memory
    return status;
}

#define SCORING "measure", "alpha", "max_dist", "eps"

static const TableFunction TABLE_FUNCTIONS[] = {
    {"trajdb_topk",
     TRAJDB_CALL_TOPK,
     TRAJDB_RESULT_MATCHES,
     topk,
     {"for_id", "k", SCORING, "threshold"},
     "query, id",
     .optional_columns = {"from_index", "to_index"},
     .takes_id_lists = true},
    {"trajdb_nearest",
     TRAJDB_CALL_TOPK,
     TRAJDB_RESULT_MATCHES,
     nearest,
     {"for_id", SCORING},
     "query, id",
     .optional_columns = {"from_index", "to_index"},
     .is_lazy = true},
    {"trajdb_join", TRAJDB_CALL_JOIN, TRAJDB_RESULT_PAIRS, join, {"threshold", SCORING, "k"}, .key = "a, b"},
    {"trajdb_passes",
     TRAJDB_CALL_PASSES,
     TRAJDB_RESULT_PASSES,
     passes,
     {"route", "within", "for_id"},
     .key = "query, id, direction, trajdb_point"},
    {"trajdb_meet",
     TRAJDB_CALL_MEET,
     TRAJDB_RESULT_MEETINGS,
     meet,
     {"within", "for", "min_speed", "max_gap", "for_id"},
     .key = "a, b, trajdb_point"},
    {"trajdb_search",
     TRAJDB_CALL_SEARCH,
     TRAJDB_RESULT_HITS,
     hits,
     {"stop", "k", "max_dist", "ordered"},
     .key = "id"},
    {"trajdb_cluster",
     TRAJDB_CALL_CLUSTER,
     TRAJDB_RESULT_MEMBERS,
     members,
     {"min_size", "measure", "threshold"},
     .key = "id, cluster, size"},
    {"trajdb_cluster_summary",
     TRAJDB_CALL_CLUSTER,
     TRAJDB_RESULT_CLUSTERS,
     clusters,
     {"min_size", "measure", "threshold"},
     .key = "cluster, size, medoid"},
    {"trajdb_outliers",
     TRAJDB_CALL_OUTLIERS,
     TRAJDB_RESULT_OUTLIERS,
     outliers,
     {"k", "measure", "neighbours"},
     .key = "rank, id"},
    {"trajdb_classify",
     TRAJDB_CALL_CLASSIFY,
     TRAJDB_RESULT_GUESSES,
     guesses,
     {"label", "k", "measure", "for_id"},
     .key = "id"},
    {"trajdb_evaluate",
     TRAJDB_CALL_EVALUATE,
     TRAJDB_RESULT_TRIALS,
     trials,
     {"label"},
     .key = "accuracy, measure, k, rowid"},
    {"trajdb_points",
     TRAJDB_CALL_EXPORT,
     TRAJDB_RESULT_POINTS,
     points,
     {"for_id"},
     .key = "trajectory_id, trajdb_point"},
    {"trajdb_defaults", 0, TRAJDB_RESULT_DEFAULTS, defaults, {NULL}, .key = "measure"},
};

// A scalar function cannot take arguments by name.
static const char *const SCORE_ARGUMENTS[] = {"a", "b", SCORING, "no_idf", "direction", DB_ARGUMENT};

static trajdb_status score(const Call *call, void *context, trajdb_error *error) {
    if (!call->ids[0] || !call->ids[1])
        return TRAJDB_OK;
    double found = 0;
    trajdb_status status =
        trajdb_score(call->db, call->ids[0], call->ids[1], call->settings->query, &found, error);
    const trajdb_queries outside = {.size = sizeof outside, .content = call->ids[0]};
    if (may_be_geojson(call, status))
        status = trajdb_score_outside(call->db, &outside, NULL, call->ids[1], call->settings->query, &found,
                                      error);
    if (status == TRAJDB_OK)
        sqlite3_result_double(context, found);
    return status;
}

static void call_score(sqlite3_context *context, int count, sqlite3_value **values) {
    Argument arguments[COUNT_OF(SCORE_ARGUMENTS)];
    for (int i = 0; i < count; i++)
        arguments[i] = (Argument){SCORE_ARGUMENTS[i], values[i]};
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
