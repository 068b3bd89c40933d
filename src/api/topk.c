// trajdb_topk and trajdb_join, which are one search with its results in two orders.
#include "api/kin.h"
#include "api/outside_queries.h"
#include "api/query_run.h"
#include "api/views.h"
#include "explain/stretch.h"
#include "query/search/join.h"
#include "query/search/pairing.h"

enum { DEFAULT_K = 10 };

typedef Status (*Runner)(Corpus *, Backend *, const TopkRequest *, WorkReport *report, Error *);

typedef struct Search {
    QueryCall call;
    trajdb_matches_callback callback;
    void *context;

    const TrackSet *query_set;
    const Attributes *query_attributes;
    U32s queries;
    size_t front_queries; // see pairing_keep_shard
    Outside outside;      // or only its packer, for the queries of another database
    Kin kin;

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
    TRY(views_add(&search->views, search->query_set, query, error));
    for (size_t i = 0; i < count; i++)
        TRY(views_add(&search->views, &search->call.db->engine.image.set, found[i].track, error));
    return TRAJDB_OK;
}

static Status show_attributes(Search *search, uint32_t query, const Match *found, size_t count,
                              Error *error) {
    const AttributeNames *names = &search->call.shown;
    TRY(ARRAY_RESIZE(search->shown, (count + 1) * names->count, error));
    attributes_of_row(search->query_set == &search->outside.set ? &(Attributes){0} : search->query_attributes,
                      names, query, search->shown.items);
    for (size_t i = 0; i < count; i++)
        attributes_of_row(&search->call.db->engine.attributes, names, found[i].track,
                          search->shown.items + (i + 1) * names->count);
    return TRAJDB_OK;
}

static Status find_stretches(Search *search, uint32_t query, const Match *found, size_t count, Error *error) {
    const QueryCall *call = &search->call;
    const StretchRequest request = {
        call->params.measure, search->query_set, &call->db->engine.image.set, query, found, count};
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
    const trajdb_matches matches = {strings_at(&search->query_set->ids, track).bytes,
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
    search->request.queries.tracks = search->queries.items + first;
    search->request.queries.count = end - first;
    search->request.more_follow = end < search->queries.count;
    return search->runner(&search->call.db->engine.corpus, search->call.device->backend, &search->request,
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
    const Measure *measure = call->params.measure;
    Pairing pairing = {search->query_set,
                       &search->queries,
                       &engine->image.set,
                       &engine->corpus.partners,
                       engine->corpus.partner_points,
                       partners};
    search->front_queries = pairing_keep_shard(&pairing, options->shard, options->shard_count);
    const PairingTotals totals = pairing_totals(&pairing);
    call->demand.queries = (double)search->queries.count;
    call->demand.query_points = (double)totals.query_points;
    call->demand.partner_points = (double)totals.point_pairs / fmax(call->demand.query_points, 1);

    const bool is_outside = search->query_set != &engine->image.set;
    call->demand.matches = options->k > 0 ? (double)options->k : DEFAULT_K;
    call->demand.has_words =
        engine_has_words(engine) && (!is_outside || search->query_set->terms.word.count > 0);
    TRY(kin_add_conditions(&search->kin, &call->same, true, &engine->attributes, search->query_attributes,
                           error));
    TRY(kin_add_conditions(&search->kin, &call->different, false, &engine->attributes,
                           search->query_attributes, error));

    const bool has_threshold = options->threshold != TRAJDB_AUTO;
    search->runner = runner;
    search->request = (TopkRequest){
        .queries.packer = is_outside ? &search->outside.packer : &engine->corpus.packed.packer,
        .queries.giant_points = engine_giant_rule(engine, measure).query_points,
        .partners = partners,
        .params = call->params,
        // UINT64_MAX stands for no k at all.
        .k = options->k > 0  ? MIN(options->k, UINT64_MAX - 1)
             : has_threshold ? UINT64_MAX
                             : DEFAULT_K,
        .least_merit = has_threshold ? merit_of(measure, options->threshold) : worst_merit(measure),
        .sink = deliver,
        .context = search,
        .method = call->method,
        .kinship = kin_kinship(&search->kin)};
    TRY(query_run(call, is_outside ? NULL : &search->queries, run, search, error));

    query_report(call, totals.point_pairs, stats);
    return TRAJDB_OK;
}

static Status find_passing(QueryCall *call, trajdb *db, U32s *tracks, Error *error) {
    TRY(find_tracks(&db->engine.image.set.ids, NULL, 0, tracks, error));
    return query_filter(call, db, tracks, error);
}

static Status find_partners(QueryCall *call, Error *error) {
    const bool has_filter = filter_is_set(&call->filter);
    if (has_filter)
        TRY(find_passing(call, call->db, &call->tracks, error));
    const double start_ms = clock_ms();
    TRY(engine_restrict(&call->db->engine, has_filter ? &call->tracks : NULL, error));
    call->load_ms += clock_ms() - start_ms;
    return TRAJDB_OK;
}

static Status ask_for_each_partner(Search *search, Error *error) {
    const U32s *tracks = &search->call.db->engine.corpus.partners;
    TRY(ARRAY_RESIZE(search->queries, tracks->count, error));
    memcpy(search->queries.items, tracks->items, tracks->count * sizeof *tracks->items);
    return TRAJDB_OK;
}

static void search_free(Search *search) {
    query_end(&search->call);
    ARRAY_FREE(search->queries);
    outside_free(&search->outside);
    kin_free(&search->kin);
    ARRAY_FREE(search->shown);
    ARRAY_FREE(search->ids);
    ARRAY_FREE(search->directions);
    ARRAY_FREE(search->scores);
    ARRAY_FREE(search->stretches);
    ARRAY_FREE(search->from_indexes);
    ARRAY_FREE(search->to_indexes);
    views_free(&search->views);
}

static ImageUse use_for_queries(const TrackSet *outside) {
    return !outside || outside->terms.word.count > 0 ? USE_WORDS : USE_SUMMARIES;
}

static Status topk(Search *search, const trajdb_queries *given, trajdb_query_stats *stats, Error *error) {
    QueryCall *call = &search->call;
    Outside *outside = &search->outside;
    trajdb_queries queries = {0};
    TRY(sized_read(&queries, sizeof queries, given, error));
    const bool from_outside = are_from_outside(&queries);
    if (from_outside)
        TRY(outside_read(outside, call, &queries, error));
    TRY(query_refresh(call, call->db, use_for_queries(from_outside ? &outside->set : NULL), error));
    if (from_outside)
        TRY(outside_open_packer(outside, call, error));
    search->query_set = from_outside ? &outside->set : &call->db->engine.image.set;
    search->query_attributes =
        from_outside ? &outside->attributes.kept.columns : &call->db->engine.attributes;
    TRY(find_partners(call, error));
    if (from_outside || queries.ids || queries.are_unfiltered)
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

// The other database's tracks are all queries, so all that pass are loaded.
static Status read_other_queries(Search *search, trajdb *with, Error *error) {
    QueryCall *call = &search->call;
    Status status = query_refresh(call, with, USE_SUMMARIES, error);
    if (status == TRAJDB_OK)
        status = find_passing(call, with, &search->queries, error);
    if (status == TRAJDB_OK)
        status = query_load(call, with, &search->queries, error);
    engine_let_go(&with->engine);
    return status;
}

static Status join(Search *search, trajdb *with, trajdb_query_stats *stats, Error *error) {
    QueryCall *call = &search->call;
    if (call->options.k == 0 && !query_has_threshold(call))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a join needs ⟦threshold⟧ or ⟦k⟧");
    const bool has_other = with && with != call->db;
    if (has_other)
        TRY(read_other_queries(search, with, error));
    const Engine *of_queries = &(with ? with : call->db)->engine;
    TRY(query_refresh(call, call->db, use_for_queries(has_other ? &of_queries->image.set : NULL), error));
    call->with_state = with ? of_queries->image.state : 0;
    search->query_set = &of_queries->image.set;
    search->query_attributes = &of_queries->attributes;
    if (has_other)
        TRY(packer_open(&search->outside.packer, search->query_set,
                        engine_weighting(&call->db->engine, !call->options.no_idf), error));
    TRY(find_partners(call, error));
    if (!has_other)
        TRY(ask_for_each_partner(search, error));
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
