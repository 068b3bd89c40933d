// trajdb_topk and trajdb_join, which are one search with its results in two orders.
#include "query/search/topk.h"
#include "api/neighbours.h"
#include "api/subjects.h"
#include "explain/stretch.h"
#include "query/search/join.h"

typedef struct Search {
    QueryCall call;
    trajdb_matches_callback callback;
    void *context;
    QuerySide side;

    ARRAY(const char *) ids, directions;
    F64s scores;
    ARRAY(Stretch) stretches;
    I64s from_indexes, to_indexes;
    Subjects subjects;
} Search;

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

static Status deliver(void *context, uint32_t track, Match *found, size_t count, Error *error) {
    Search *search = context;
    TRY(ARRAY_RESIZE(search->ids, count, error));
    TRY(ARRAY_RESIZE(search->directions, count, error));
    TRY(ARRAY_RESIZE(search->scores, count, error));
    subjects_clear(&search->subjects);
    TRY(subjects_add_query(&search->subjects, &search->call, &search->side, track, error));
    for (size_t i = 0; i < count; i++) {
        search->ids.items[i] = strings_at(&search->call.db->engine.image.set.ids, found[i].track).bytes;
        search->scores.items[i] = merit_of(search->call.params.measure, found[i].merit);
        search->directions.items[i] = direction_name(found[i].direction);
        query_saw_score(&search->call, search->scores.items[i]);
        TRY(subjects_add_stored(&search->subjects, &search->call, found[i].track, error));
    }
    if (search->call.options.part)
        TRY(find_stretches(search, track, found, count, error));
    const trajdb_matches matches = {strings_at(&search->side.set->ids, track).bytes,
                                    count,
                                    search->ids.items,
                                    search->scores.items,
                                    views_finish(&search->subjects.views),
                                    search->directions.items,
                                    search->subjects.shown.items,
                                    search->from_indexes.items,
                                    search->to_indexes.items};
    const double start_ms = clock_ms();
    return query_called_back(&search->call, start_ms, search->callback(search->context, &matches), error);
}

static Status run_search(Search *search, Runner runner, trajdb_query_stats *stats, Error *error) {
    QueryCall *call = &search->call;
    TRY(neighbours_find(call, &search->side, (NeighbourRequest){runner, query_k(call), deliver, search},
                        error));
    query_report(call, call->point_pairs, stats);
    return TRAJDB_OK;
}

static void search_free(Search *search) {
    query_end(&search->call);
    query_side_free(&search->side);
    ARRAY_FREE(search->ids);
    ARRAY_FREE(search->directions);
    ARRAY_FREE(search->scores);
    ARRAY_FREE(search->stretches);
    ARRAY_FREE(search->from_indexes);
    ARRAY_FREE(search->to_indexes);
    subjects_free(&search->subjects);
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
