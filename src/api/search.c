// trajdb_topk and trajdb_join, which are one search with its results in two orders.
#include "api/outside_queries.h"
#include "api/query_call.h"
#include "api/views.h"
#include "query/search/join.h"
#include "query/search/pairing.h"

enum { DEFAULT_K = 10 };

typedef Status (*Runner)(Packed *, Backend *, const TopkRequest *, WorkReport *report, Error *);

typedef struct Search {
    QueryCall call;
    trajdb_matches_callback callback;
    void *context;

    const TrackSet *query_set;
    U32s queries;
    size_t front_queries; // see pairing_keep_shard
    TrackSet outside;
    Packer outside_packer;

    Runner runner;
    TopkRequest request;
    bool is_past_the_front;

    ARRAY(const char *) ids, directions;
    F64s scores;
    Views views;
} Search;

static Status view_points(Search *search, uint32_t query, const Match *found, size_t count, Error *error) {
    views_clear(&search->views);
    TRY(views_add(&search->views, search->query_set, query, error));
    for (size_t i = 0; i < count; i++)
        TRY(views_add(&search->views, &search->call.db->engine.set, found[i].track, error));
    return TRAJDB_OK;
}

static Status deliver(void *context, size_t query, Match *found, size_t count, Error *error) {
    Search *search = context;
    if (query_repeats_result(&search->call))
        return TRAJDB_OK;
    TRY(ARRAY_RESIZE(search->ids, count, error));
    TRY(ARRAY_RESIZE(search->directions, count, error));
    TRY(ARRAY_RESIZE(search->scores, count, error));
    for (size_t i = 0; i < count; i++) {
        search->ids.items[i] = strings_at(&search->call.db->engine.set.ids, found[i].track).bytes;
        search->scores.items[i] = merit_of(search->request.params.measure, found[i].merit);
        search->directions.items[i] = direction_name(found[i].direction);
        query_saw_score(&search->call, search->scores.items[i]);
    }
    const uint32_t track = search->request.queries.tracks[query];
    search->call.front_matches += search->is_past_the_front ? 0 : count;
    if (search->call.options.with_points)
        TRY(view_points(search, track, found, count, error));
    const trajdb_matches matches = {strings_at(&search->query_set->ids, track).bytes,
                                    count,
                                    search->ids.items,
                                    search->scores.items,
                                    views_finish(&search->views),
                                    search->directions.items};
    const double start_ms = clock_ms();
    const int returned = search->callback(search->context, &matches);
    search->call.callback_ms += clock_ms() - start_ms;
    return callback_status(returned, error);
}

static Status run_queries(Search *search, size_t first, size_t end, Error *error) {
    if (first == end)
        return TRAJDB_OK;
    search->request.queries.tracks = search->queries.items + first;
    search->request.queries.count = end - first;
    return search->runner(&search->call.db->engine.packed, search->call.backend, &search->request,
                          &search->call.report, error);
}

static Status run(void *context, Error *error) {
    Search *search = context;
    search->is_past_the_front = false;
    TRY(run_queries(search, 0, search->front_queries, error));
    search->is_past_the_front = true;
    return run_queries(search, search->front_queries, search->queries.count, error);
}

static Status run_search(Search *search, Partners partners, Runner runner, trajdb_query_stats *stats,
                         Error *error) {
    QueryCall *call = &search->call;
    Engine *engine = &call->db->engine;
    const trajdb_query_options *options = &call->options;
    const Measure *measure = call->work.params.measure;
    Pairing pairing = {search->query_set, &search->queries, &engine->set, &call->work.tracks, partners};
    search->front_queries = pairing_keep_shard(&pairing, options->shard, options->shard_count);
    const PairingTotals totals = pairing_totals(&pairing);
    call->work.demand.queries = (double)search->queries.count;
    call->work.demand.query_points = (double)totals.query_points;
    call->work.demand.partner_points = (double)totals.point_pairs / fmax(call->work.demand.query_points, 1);

    const bool is_outside = search->query_set != &engine->set;
    if (is_outside)
        TRY(packer_open(&search->outside_packer, search->query_set,
                        engine_vocabulary(engine, !options->no_idf), error));

    const bool has_threshold = options->threshold != TRAJDB_AUTO;
    search->runner = runner;
    search->request = (TopkRequest){
        .queries.packer = is_outside ? &search->outside_packer : &engine->packed.packer,
        .queries.giant_points = engine_giant_rule(engine, measure).query_points,
        .partners = partners,
        .params = call->work.params,
        // UINT64_MAX stands for no k at all.
        .k = options->k > 0  ? MIN(options->k, UINT64_MAX - 1)
             : has_threshold ? UINT64_MAX
                             : DEFAULT_K,
        .least_merit = has_threshold ? merit_of(measure, options->threshold) : worst_merit(measure),
        .sink = deliver,
        .context = search,
        .method = call->work.method};
    TRY(query_run(call, run, search, error));

    query_report(call, totals.point_pairs, stats);
    return TRAJDB_OK;
}

static Status find_passing(const QueryCall *call, const trajdb *db, U32s *tracks, Error *error) {
    const TrackSet *set = &db->engine.set;
    TRY(find_tracks(&set->ids, NULL, 0, tracks, error));
    return apply_filter(db, &call->filter, set, tracks, error);
}

static Status ask_for_each_partner(Search *search, Error *error) {
    const U32s *tracks = &search->call.work.tracks;
    TRY(ARRAY_RESIZE(search->queries, tracks->count, error));
    memcpy(search->queries.items, tracks->items, tracks->count * sizeof *tracks->items);
    return TRAJDB_OK;
}

static void search_free(Search *search) {
    query_end(&search->call);
    ARRAY_FREE(search->queries);
    packer_free(&search->outside_packer);
    tracks_free(&search->outside);
    ARRAY_FREE(search->ids);
    ARRAY_FREE(search->directions);
    ARRAY_FREE(search->scores);
    views_free(&search->views);
}

static Status topk(Search *search, const trajdb_queries *given, trajdb_query_stats *stats, Error *error) {
    trajdb_queries queries = {0};
    TRY(sized_read(&queries, sizeof queries, given, error));
    const bool from_outside = queries.table || queries.path_count > 0;
    if (from_outside)
        TRY(outside_queries_read(&search->call, &queries, &search->outside, error));
    search->query_set = from_outside ? &search->outside : &search->call.db->engine.set;
    TRY(find_passing(&search->call, search->call.db, &search->call.work.tracks, error));
    if (from_outside || queries.ids)
        TRY(find_tracks(&search->query_set->ids, from_outside ? NULL : queries.ids, queries.id_count,
                        &search->queries, error));
    else
        TRY(ask_for_each_partner(search, error));
    return run_search(search, from_outside ? PARTNERS_ALL : PARTNERS_OTHERS, topk_run, stats, error);
}

trajdb_status trajdb_topk(trajdb *db, const trajdb_queries *queries, const trajdb_query_options *options,
                          trajdb_matches_callback callback, void *context, trajdb_query_stats *stats,
                          trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    Search search = {.callback = callback, .context = context};
    Status status = query_begin(&search.call, db, options, QUERY_TOPK, error);
    if (status == TRAJDB_OK)
        status = topk(&search, queries, stats, error);
    search_free(&search);
    return spell_error(&db->monitor, status, error);
}

static Status join(Search *search, trajdb *with, trajdb_query_stats *stats, Error *error) {
    QueryCall *call = &search->call;
    if (call->options.k == 0 && call->options.threshold == TRAJDB_AUTO)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a join needs ⟦threshold⟧ or ⟦k⟧");
    if (with && with != call->db) {
        const double start_ms = clock_ms();
        TRY(engine_refresh(&with->engine, with->store, query_extra_columns(call), call->pool, error));
        call->load_ms += clock_ms() - start_ms;
    }
    call->with_state = with ? with->engine.state : 0;
    search->query_set = &(with ? with : call->db)->engine.set;
    TRY(find_passing(call, call->db, &call->work.tracks, error));
    TRY(with && with != call->db ? find_passing(call, with, &search->queries, error)
                                 : ask_for_each_partner(search, error));
    return run_search(search, with ? PARTNERS_ALL : PARTNERS_LATER, join_run, stats, error);
}

trajdb_status trajdb_join(trajdb *db, trajdb *with, const trajdb_query_options *options,
                          trajdb_matches_callback callback, void *context, trajdb_query_stats *stats,
                          trajdb_error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    Search search = {.callback = callback, .context = context};
    Status status = query_begin(&search.call, db, options, QUERY_JOIN, error);
    if (status == TRAJDB_OK)
        status = join(&search, with, stats, error);
    search_free(&search);
    return spell_error(&db->monitor, status, error);
}
