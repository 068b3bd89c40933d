#include "api/pair.h"

#include "pack/sketch.h"
#include "query/search/filter.h"

static Status pack_side(PairCall *pair, size_t side, Error *error) {
    Packer *packer = &pair->call.db->engine.pair_packer;
    const uint32_t *track = &pair->call.work.tracks.items[side];
    TRY(packer_take_alone(packer, *track, error));
    TRY(packer_pack(packer, track, pair->call.pool, &pair->blocks[side], error));
    return sketch_runs(&pair->blocks[side], pair->call.pool, error);
}

Status pair_begin(PairCall *pair, trajdb *db, const char *a, const char *b,
                  const trajdb_query_options *options, Error *error) {
    *pair = (PairCall){0};
    QueryCall *call = &pair->call;
    TRY(query_begin(call, db, options, QUERY_OTHER, error));
    if (call->options.k != 0 || call->options.threshold != TRAJDB_AUTO || filter_is_set(&call->filter))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a comparison takes no k, no threshold and no filter");
    TRY(find_tracks(&db->engine.set.ids, (const char *[]){a, b}, 2, &call->work.tracks, error));
    TRY(engine_open_pair_packer(&db->engine, !call->options.no_idf, error));
    TRY(pack_side(pair, 0, error));
    return pack_side(pair, 1, error);
}

void pair_end(PairCall *pair) {
    query_end(&pair->call);
    free(pair->blocks[0].memory);
    free(pair->blocks[1].memory);
}

static Status refine(PairCall *pair, Backend *backend, double *score, Error *error) {
    const Block *a = &pair->blocks[0];
    const Block *b = &pair->blocks[1];
    const Situation situation = situation_of(backend->can, pair->call.work.params, PRUNE_NEVER, a, b);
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

trajdb_status trajdb_score(trajdb *db, const char *a, const char *b, const trajdb_query_options *options,
                           double *score, trajdb_error *error) {
    PairCall pair;
    Backend *backend = NULL;
    Status status = pair_begin(&pair, db, a, b, options, error);
    if (status == TRAJDB_OK)
        status = cpu_backend_open(NULL, &backend, error);
    if (status == TRAJDB_OK)
        status = refine(&pair, backend, score, error);
    backend_close(backend);
    pair_end(&pair);
    return spell_error(&db->monitor, status, error);
}
