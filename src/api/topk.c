#include "query/topk.h"

#include "api/handle.h"

typedef struct Call {
    trajdb *db;
    trajdb_query_options options;
    trajdb_matches_callback callback;
    void *context;
    U32s queries;
    Pool *pool;

    ARRAY(const char *) ids;
    F64s scores;
    double callback_ms;
    bool gave_a_zero;
} Call;

static Status check_options(const trajdb_query_options *options, Error *error) {
    if (options->k == 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "k must be at least 1");
    if (options->alpha != TRAJDB_AUTO && !(options->alpha >= 0 && options->alpha <= 1))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "alpha must be from 0 to 1, not %g", options->alpha);
    if (options->max_dist_m != TRAJDB_AUTO &&
        !(options->max_dist_m >= MIN_LENGTH_M && isfinite(options->max_dist_m)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "max_dist_m must be finite and at least 0.001, not %g",
                    options->max_dist_m);
    return check_device(options->device, error);
}

static Status deliver(void *context, size_t query, const RankKey *keys, size_t count, Error *error) {
    Call *call = context;
    const StringList *ids = &call->db->engine.set.ids;
    TRY(ARRAY_RESIZE(call->ids, count, error));
    TRY(ARRAY_RESIZE(call->scores, count, error));
    for (size_t i = 0; i < count; i++) {
        call->ids.items[i] = strings_at(ids, key_trajectory(keys[i])).bytes;
        call->scores.items[i] = key_millionths(keys[i]) / 1e6;
        call->gave_a_zero |= key_millionths(keys[i]) == 0;
    }
    const trajdb_matches matches = {strings_at(ids, call->queries.items[query]).bytes, count, call->ids.items,
                                    call->scores.items};
    const double start_ms = clock_ms();
    const int returned = call->callback(call->context, &matches);
    call->callback_ms += clock_ms() - start_ms;
    return callback_status(returned, error);
}

static Status answer(Call *call, const char *const *query_ids, size_t query_count, trajdb_query_stats *stats,
                     Error *error) {
    const trajdb_query_options *options = &call->options;
    Engine *engine = &call->db->engine;
    Monitor *monitor = &call->db->monitor;
    const double start_ms = clock_ms();
    TRY(engine_refresh(engine, call->db->store, error));

    const double lookup_start_ms = clock_ms();
    TRY(find_tracks(&engine->set.ids, query_ids, query_count, &call->queries, error));
    const uint64_t point_pairs = topk_point_pairs(&engine->set, call->queries.items, query_count);
    const double lookup_ms = clock_ms() - lookup_start_ms;

    Backend *backend = NULL;
    TRY(pool_open(options->threads, monitor, &call->pool, error));
    TRY(engine_start(engine, options, point_pairs, call->pool, monitor, &backend, error));

    const double search_start_ms = clock_ms();
    const StsParams params = {options->alpha == TRAJDB_AUTO ? engine->defaults.alpha : options->alpha,
                              options->max_dist_m == TRAJDB_AUTO ? engine->defaults.max_dist_m
                                                                 : options->max_dist_m};
    const TopkRequest request = {call->queries.items, query_count, options->k, params, deliver, call};
    TRY(topk_run(&engine->packed, backend, &request, error));
    const trajdb_query_stats measured = {.device = backend->is_gpu ? "gpu" : "cpu",
                                         .device_name = backend->name,
                                         .kernel = "fused",
                                         .threads = pool_threads(call->pool),
                                         .load_ms = search_start_ms - start_ms - lookup_ms,
                                         .query_ms =
                                             clock_ms() - search_start_ms + lookup_ms - call->callback_ms,
                                         .point_pairs = point_pairs,
                                         .point_pairs_scored = point_pairs,
                                         .alpha = params.alpha,
                                         .max_dist_m = params.max_dist_m};
    sized_write(stats, &measured, sizeof measured);
    if (call->gave_a_zero)
        monitor_note(monitor,
                     "some scores are 0, and those are in id order; a --max-dist larger than %.10g m%s may "
                     "tell them apart",
                     params.max_dist_m, params.alpha == 0 ? ", with an --alpha above 0," : "");
    return TRAJDB_OK;
}

trajdb_status trajdb_topk(trajdb *db, const char *const *query_ids, size_t query_count,
                          const trajdb_query_options *options, trajdb_matches_callback callback,
                          void *context, trajdb_query_stats *stats, trajdb_error *error) {
    Call call = {.db = db, .options = TRAJDB_QUERY_OPTIONS_INIT, .callback = callback, .context = context};
    TRY(sized_read(&call.options, sizeof call.options, options, error));
    TRY(check_options(&call.options, error));
    const Status status = answer(&call, query_ids, query_count, stats, error);
    pool_close(call.pool);
    ARRAY_FREE(call.queries);
    ARRAY_FREE(call.ids);
    ARRAY_FREE(call.scores);
    return status;
}
