#include "query/search/matrix.h"

#include "api/query_run.h"

typedef struct Matrix {
    QueryCall call;
    trajdb_matrix_callback callback;
    void *context;
    ARRAY(const char *) ids;
} Matrix;

static Status deliver(void *context, size_t row, const float *scores, Error *error) {
    Matrix *matrix = context;
    if (query_repeats_result(&matrix->call))
        return TRAJDB_OK;
    for (size_t column = 0; column < matrix->ids.count && !matrix->call.gave_the_worst_score; column++)
        query_saw_score(&matrix->call, scores[column] < 0.5e-6 ? 0 : scores[column]);
    const trajdb_matrix_row delivered = {row, matrix->ids.count, matrix->ids.items, scores};
    const double start_ms = clock_ms();
    return query_called_back(&matrix->call, start_ms, matrix->callback(matrix->context, &delivered), error);
}

static Status run(void *context, Error *error) {
    Matrix *matrix = context;
    const QueryCall *call = &matrix->call;
    const GiantRule giants = engine_giant_rule(&matrix->call.db->engine, call->params.measure);
    const MatrixRequest request = {&call->tracks, call->params, deliver, matrix, giants.query_points, NULL};
    return matrix_run(&matrix->call.db->engine.corpus.packed, matrix->call.device->backend, &request,
                      &matrix->call.report, error);
}

static Status score(Matrix *matrix, const char *const *ids, size_t id_count, trajdb_query_stats *stats,
                    Error *error) {
    QueryCall *call = &matrix->call;
    Engine *engine = &call->db->engine;
    if (call->options.k != 0 || query_has_threshold(call))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a matrix takes no k and no threshold");
    U32s *tracks = &call->tracks;
    TRY(query_refresh(call, call->db, USE_SOME_POINTS, error));
    TRY(find_tracks(&engine->image.set.ids, ids, id_count, tracks, error));
    u32s_sort_unique(tracks);
    TRY(query_filter(call, call->db, tracks, error));
    TRY(engine_restrict(engine, tracks, error));
    for (size_t i = 0; i < tracks->count; i++)
        TRY(ARRAY_PUSH(matrix->ids, strings_at(&engine->image.set.ids, tracks->items[i]).bytes, error));

    const uint64_t points = engine->corpus.partner_points;
    call->demand.has_words = engine_has_words(engine);
    call->demand.queries = (double)tracks->count;
    call->demand.query_points = (double)points;
    call->demand.partner_points = (double)points / (tracks->count <= MOST_MIRRORED_ROWS ? 2 : 1);
    call->demand.refines_all = true;
    TRY(query_run(call, NULL, run, matrix, error));
    query_report(call, points * points, stats);
    return TRAJDB_OK;
}

trajdb_status trajdb_matrix(trajdb *db, const char *const *ids, size_t id_count,
                            const trajdb_query_options *options, trajdb_matrix_callback callback,
                            void *context, trajdb_query_stats *stats, trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    Matrix matrix = {.callback = callback, .context = context};
    Status status = query_begin(&matrix.call, db, options, QUERY_OTHER, error);
    if (status == TRAJDB_OK)
        status = score(&matrix, ids, id_count, stats, error);
    query_end(&matrix.call);
    ARRAY_FREE(matrix.ids);
    return spell_error(&db->monitor, status, error);
}
