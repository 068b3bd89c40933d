// trajdb_topk and trajdb_join, which are one search with its results in two orders.
#include "api/query_run.h"
#include "api/query_side.h"
#include "api/views.h"
#include "explain/stretch.h"
#include "query/search/join.h"

typedef Status (*Runner)(Corpus *, Backend *, const TopkRequest *, WorkReport *report, Error *);

typedef struct Search {
    QueryCall call;
    trajdb_matches_callback callback;
    void *context;

    QuerySide side;
    size_t front_queries; // see pairing_keep_shard

    Runner runner;
    TopkRequest request;
    bool is_past_the_front;

    ARRAY(const char *) ids, directions;
    F64s scores;
    ARRAY(Stretch) stretches;
    I64s from_indexes, to_indexes;
    ARRAY(trajdb_datum) shown;
    Views views;
} Search;

static Status view_points(Search *search, uint32_t query, const Match *found, size_t count, Error *error) {
    views_clear(&search->views);
    TRY(views_add(&search->views, search->side.set, query, error));
    for (size_t i = 0; i < count; i++)
        TRY(views_add(&search->views, &search->call.db->engine.image.set, found[i].track, error));
    return TRAJDB_OK;
}

static Status show_attributes(Search *search, uint32_t query, const Match *found, size_t count,
                              Error *error) {
    const AttributeNames *names = &search->call.shown;
    TRY(ARRAY_RESIZE(search->shown, (count + 1) * names->count, error));
    query_side_show(&search->side, &search->call, query, search->shown.items);
    for (size_t i = 0; i < count; i++)
        attributes_of_row(&search->call.db->engine.attributes, names, found[i].track,
                          search->shown.items + (i + 1) * names->count);
    return TRAJDB_OK;
}

static Status find_stretches(Search *search, uint32_t query, const Match *found, size_t count, Error *error) {
    const QueryCall *call = &search->call;
    const StretchRequest request = {
        call->params.measure, search->side.set, &call->db->engine.image.set, query, found, count};
    TRY(ARRAY_RESIZE(search->stretches, count, error));
    TRY(ARRAY_RESIZE(search->from_indexes, count, error));
    TRY(ARRAY_RESIZE(search->to_indexes, count, error));
    TRY(stretches_find(&request, call->pool, search->stretches.items, error));
    for (size_t i = 0; i < count; i++) {
        search->from_indexes.items[i] = search->stretches.items[i].from;
        search->to_indexes.items[i] = search->stretches.items[i].to;
    }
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
        search->ids.items[i] = strings_at(&search->call.db->engine.image.set.ids, found[i].track).bytes;
        search->scores.items[i] = merit_of(search->request.params.measure, found[i].merit);
        search->directions.items[i] = direction_name(found[i].direction);
        query_saw_score(&search->call, search->scores.items[i]);
    }
    const uint32_t track = search->request.queries.tracks[query];
    search->call.front_matches += search->is_past_the_front ? 0 : count;
    if (search->call.options.part)
        TRY(find_stretches(search, track, found, count, error));
    if (search->call.options.with_points)
        TRY(view_points(search, track, found, count, error));
    if (search->call.shown.count > 0)
        TRY(show_attributes(search, track, found, count, error));
    const trajdb_matches matches = {strings_at(&search->side.set->ids, track).bytes,
                                    count,
                                    search->ids.items,
                                    search->scores.items,
                                    views_finish(&search->views),
                                    search->directions.items,
                                    search->shown.items,
                                    search->from_indexes.items,
                                    search->to_indexes.items};
    const double start_ms = clock_ms();
    const int returned = search->callback(search->context, &matches);
    search->call.callback_ms += clock_ms() - start_ms;
    return callback_status(returned, error);
}

static Status run_queries(Search *search, size_t first, size_t end, Error *error) {
    if (first == end)
        return TRAJDB_OK;
    search->request.queries.tracks = search->side.tracks.items + first;
    search->request.queries.count = end - first;
    search->request.more_follow = end < search->side.tracks.count;
    return search->runner(&search->call.db->engine.corpus, search->call.device->backend, &search->request,
                          &search->call.report, error);
}

static Status run(void *context, Error *error) {
    Search *search = context;
    search->is_past_the_front = false;
    TRY(run_queries(search, 0, search->front_queries, error));
    search->is_past_the_front = true;
    return run_queries(search, search->front_queries, search->side.tracks.count, error);
}

static Status run_search(Search *search, Runner runner, trajdb_query_stats *stats, Error *error) {
    QueryCall *call = &search->call;
    Engine *engine = &call->db->engine;
    const trajdb_query_options *options = &call->options;
    const Measure *measure = call->params.measure;
    Pairing pairing = query_side_pairing(&search->side, call);
    search->front_queries = pairing_keep_shard(&pairing, options->shard, options->shard_count);
    const PairingTotals totals = pairing_totals(&pairing);
    call->demand.queries = (double)search->side.tracks.count;
    call->demand.query_points = (double)totals.query_points;
    call->demand.partner_points = (double)totals.point_pairs / fmax(call->demand.query_points, 1);

    const bool is_outside = !query_side_is_stored(&search->side, call);
    call->demand.matches = options->k > 0 ? (double)options->k : DEFAULT_K;
    call->demand.has_words =
        engine_has_words(engine) && (!is_outside || search->side.set->terms.word.count > 0);

    const bool has_threshold = options->threshold != TRAJDB_AUTO;
    search->runner = runner;
    search->request = (TopkRequest){
        .queries.packer = is_outside ? &search->side.outside.packer : &engine->corpus.packed.packer,
        .queries.giant_points = engine_giant_rule(engine, measure).query_points,
        .partners = search->side.partners,
        .params = call->params,
        .k = query_k(call),
        .least_merit = has_threshold ? merit_of(measure, options->threshold) : worst_merit(measure),
        .sink = deliver,
        .context = search,
        .method = call->method,
        .kinship = kin_kinship(&search->side.kin)};
    TRY(query_run(call, is_outside ? NULL : &search->side.tracks, run, search, error));

    query_report(call, totals.point_pairs, stats);
    return TRAJDB_OK;
}

static void search_free(Search *search) {
    query_end(&search->call);
    query_side_free(&search->side);
    ARRAY_FREE(search->shown);
    ARRAY_FREE(search->ids);
    ARRAY_FREE(search->directions);
    ARRAY_FREE(search->scores);
    ARRAY_FREE(search->stretches);
    ARRAY_FREE(search->from_indexes);
    ARRAY_FREE(search->to_indexes);
    views_free(&search->views);
}

static Status topk(Search *search, const trajdb_queries *given, trajdb_query_stats *stats, Error *error) {
    trajdb_queries queries = {0};
    TRY(sized_read(&queries, sizeof queries, given, error));
    TRY(query_side_of_queries(&search->side, &search->call, &queries, error));
    if (are_from_outside(&queries))
        TRY(outside_open_packer(&search->side.outside, &search->call, error));
    return run_search(search, topk_run, stats, error);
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
    if (call->options.k == 0 && !query_has_threshold(call))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a join needs ⟦threshold⟧ or ⟦k⟧");
    QuerySide *side = &search->side;
    TRY(query_side_of_pairs(side, call, with, error));
    if (!query_side_is_stored(side, call))
        TRY(packer_open(&side->outside.packer, side->set,
                        engine_weighting(&call->db->engine, !call->options.no_idf), error));
    return run_search(search, join_run, stats, error);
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
