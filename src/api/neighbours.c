#include "api/neighbours.h"

#include "api/query_run.h"
#include "query/search/topk.h"

typedef struct Search {
    QueryCall *call;
    QuerySide *side;
    NeighbourRequest asked;
    TopkRequest request;
    size_t front_queries; // see pairing_keep_shard
    bool is_past_the_front;
} Search;

static Status deliver(void *context, size_t query, Match *found, size_t count, Error *error) {
    Search *search = context;
    if (query_repeats_result(search->call))
        return TRAJDB_OK;
    search->call->front_matches += search->is_past_the_front ? 0 : count;
    return search->asked.sink(search->asked.context, search->request.queries.tracks[query], found, count,
                              error);
}

static Status run_queries(Search *search, size_t first, size_t end, Error *error) {
    if (first == end)
        return TRAJDB_OK;
    QueryCall *call = search->call;
    search->request.queries.tracks = search->side->tracks.items + first;
    search->request.queries.count = end - first;
    search->request.more_follow = end < search->side->tracks.count;
    return (search->asked.runner ? search->asked.runner : topk_run)(
        &call->db->engine.corpus, call->device->backend, &search->request, &call->report, error);
}

static Status run(void *context, Error *error) {
    Search *search = context;
    search->is_past_the_front = false;
    TRY(run_queries(search, 0, search->front_queries, error));
    search->is_past_the_front = true;
    return run_queries(search, search->front_queries, search->side->tracks.count, error);
}

Status neighbours_find(QueryCall *call, QuerySide *side, NeighbourRequest request, Error *error) {
    Engine *engine = &call->db->engine;
    const trajdb_query_options *options = &call->options;
    const Measure *measure = call->params.measure;
    const bool is_outside = !query_side_is_stored(side, call);
    Search search = {.call = call, .side = side, .asked = request};
    Pairing pairing = query_side_pairing(side, call);
    search.front_queries = pairing_keep_shard(&pairing, options->shard, options->shard_count);
    const PairingTotals totals = pairing_totals(&pairing);
    call->point_pairs += totals.point_pairs;
    call->demand =
        (Demand){.queries = (double)side->tracks.count,
                 .query_points = (double)totals.query_points,
                 .partner_points = (double)totals.point_pairs / fmax((double)totals.query_points, 1),
                 .matches = request.k < UINT64_MAX ? (double)request.k : DEFAULT_K,
                 .has_words = engine_has_words(engine) && (!is_outside || side->set->terms.word.count > 0)};

    const bool has_threshold = options->threshold != TRAJDB_AUTO;
    search.request = (TopkRequest){
        .queries.packer = is_outside ? &side->outside.packer : &engine->corpus.packed.packer,
        .queries.giant_points = engine_giant_rule(engine, measure).query_points,
        .partners = side->partners,
        .params = call->params,
        .k = request.k,
        .least_merit = has_threshold ? merit_of(measure, options->threshold) : worst_merit(measure),
        .sink = deliver,
        .context = &search,
        .method = call->method,
        .kinship = kin_kinship(&side->kin)};
    return query_run(call, is_outside ? NULL : &side->tracks, run, &search, error);
}

Status neighbours_restrict(QueryCall *call, QuerySide *side, const U32s *tracks, Error *error) {
    side->tracks.count = 0;
    TRY(ARRAY_APPEND(side->tracks, *tracks, error));
    return engine_restrict(&call->db->engine, tracks, error);
}
