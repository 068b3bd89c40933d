#include "api/pair.h"

#include "pack/sketch.h"

static Status pack_side(PairCall *pair, size_t side, Error *error) {
    Packer *packer = pair->sets[side] == &pair->outside.set ? &pair->outside.packer
                                                            : &pair->call.db->engine.corpus.packed.packer;
    const uint32_t *track = &pair->tracks[side];
    TRY(packer_take_alone(packer, *track, error));
    TRY(packer_pack(packer, track, pair->call.pool, &pair->blocks[side], error));
    return sketch_runs(&pair->blocks[side], pair->call.pool, error);
}

static Status turn_round(PairCall *pair, Error *error) {
    pair->facing = pair->facing == DIRECTION_SAME ? DIRECTION_OPPOSITE : DIRECTION_SAME;
    return sketch_reversed(&pair->blocks[0], pair->call.pool, error);
}

static Status read_outside(PairCall *pair, const trajdb_queries *given, const char *id, Error *error) {
    trajdb_queries queries = {0};
    TRY(sized_read(&queries, sizeof queries, given, error));
    if (!are_from_outside(&queries))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "a trajectory from outside needs a file, a table or a content");
    TRY(outside_read(&pair->outside, &pair->call, &queries, error));
    const StringList *ids = &pair->outside.set.ids;
    if (!id && strings_count(ids) > 1)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "the query has %zu trajectories; give the id of one, such as '%s', before the stored id",
                    strings_count(ids), excerpt(strings_at(ids, 0)).string);
    TRY(find_tracks(ids, id ? &id : NULL, 1, &pair->call.tracks, error));
    pair->sets[0] = &pair->outside.set;
    pair->tracks[0] = pair->call.tracks.items[0];
    return TRAJDB_OK;
}

Status pair_begin(PairCall *pair, trajdb *db, const trajdb_queries *outside, const char *a, const char *b,
                  const trajdb_query_options *options, Error *error) {
    *pair = (PairCall){.sets = {&db->engine.image.set, &db->engine.image.set}};
    QueryCall *call = &pair->call;
    TRY(query_begin(call, db, options, QUERY_OTHER, error));
    if (call->options.k != 0 || query_has_threshold(call) || filter_is_set(&call->filter))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a comparison takes no k, no threshold and no filter");
    if (outside)
        TRY(read_outside(pair, outside, a, error));
    TRY(query_refresh(call, db, USE_SOME_POINTS, error));
    const size_t first_stored = outside != NULL;
    TRY(find_tracks(&db->engine.image.set.ids, (const char *[]){a, b} + first_stored, 2 - first_stored,
                    &call->tracks, error));
    memcpy(pair->tracks + first_stored, call->tracks.items, call->tracks.count * sizeof *pair->tracks);
    TRY(query_load(call, db, &call->tracks, error));
    engine_let_go(&db->engine);
    TRY(engine_open_packer(&db->engine, !call->options.no_idf, error));
    if (outside)
        TRY(outside_open_packer(&pair->outside, call, error));
    TRY(pack_side(pair, 0, error));
    TRY(pack_side(pair, 1, error));
    return call->params.direction == DIRECTION_OPPOSITE ? turn_round(pair, error) : TRAJDB_OK;
}

void pair_end(PairCall *pair) {
    query_end(&pair->call);
    outside_free(&pair->outside);
    free(pair->blocks[0].memory);
    free(pair->blocks[1].memory);
}

static Status refine(PairCall *pair, Backend *backend, double *score, Error *error) {
    const Block *a = &pair->blocks[0];
    const Block *b = &pair->blocks[1];
    const Situation situation = situation_of(backend->can, pair->call.params, PRUNE_NEVER, a, b);
    const Job job = job_for(&situation, a, b, 0);
    const Pair only = {0, 0};
    PairSums sums = {0};
    backend->pool = pair->call.pool;
    backend->monitor = &pair->call.db->monitor;
    TRY(backend->ops->load(backend, b, 1, error));
    TRY(backend->ops->set_queries(backend, a, error));
    TRY(backend->ops->refine(backend, &job, &only, 1, &sums, error));
    *score = as_printed(exact_score(&job, sums, a, b, only));
    return TRAJDB_OK;
}

static Status refine_each_direction(PairCall *pair, Backend *backend, double *score, Error *error) {
    TRY(refine(pair, backend, score, error));
    if (pair->call.params.direction != DIRECTION_EITHER)
        return TRAJDB_OK;
    double opposite = 0;
    TRY(turn_round(pair, error));
    TRY(refine(pair, backend, &opposite, error));
    if (opposite >= *score)
        return turn_round(pair, error);
    *score = opposite;
    return TRAJDB_OK;
}

Status pair_score(PairCall *pair, double *score, Error *error) {
    Backend *backend = NULL;
    TRY(cpu_backend_open(NULL, &backend, error));
    const Status status = refine_each_direction(pair, backend, score, error);
    backend_close(backend);
    return status;
}

trajdb_status trajdb_score(trajdb *db, const char *a, const char *b, const trajdb_query_options *options,
                           double *score, trajdb_error *error) {
    return trajdb_score_outside(db, NULL, a, b, options, score, error);
}

trajdb_status trajdb_score_outside(trajdb *db, const trajdb_queries *outside, const char *a, const char *b,
                                   const trajdb_query_options *options, double *score, trajdb_error *error) {
    PairCall pair;
    Status status = pair_begin(&pair, db, outside, a, b, options, error);
    if (status == TRAJDB_OK)
        status = pair_score(&pair, score, error);
    pair_end(&pair);
    return spell_error(&db->monitor, status, error);
}
