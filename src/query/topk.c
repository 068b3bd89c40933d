#include "query/topk.h"

// The most keys that a batch holds as results, or takes from the device at once, unless one query needs more.
enum { BATCH_KEYS = 1 << 22 };

typedef struct Search {
    Packed *packed;
    Backend *backend;
    const TopkRequest *request;
    size_t k;

    Block queries;
    ARRAY(BestKeys) best; // for each query of the batch
    U64s best_keys;

    ARRAY(KeyWindow) windows; // of the queries that the block may still have matches for
    U64s candidates;
    U32s candidate_counts;
    ARRAY(Pair) pairs;
    ARRAY(PairSums) sums;
} Search;

static Status list_pairs(Search *search, uint32_t limit, Error *error) {
    search->pairs.count = 0;
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow *window = &search->windows.items[w];
        for (size_t i = 0; i < search->candidate_counts.items[w]; i++) {
            const RankKey key = search->candidates.items[w * limit + i];
            const uint32_t track = key_trajectory(key);
            window->ceiling = MIN(window->ceiling, key);
            if (track == search->queries.stat.trajectory[window->query])
                continue;
            // No score is below 0, so a bound of 0 is exact.
            if (key_millionths(key) == 0)
                best_offer(&search->best.items[window->query], key);
            else
                TRY(ARRAY_PUSH(search->pairs,
                               ((Pair){window->query, search->packed->index_in_block.items[track]}), error));
        }
    }
    return TRAJDB_OK;
}

static Status refine_pairs(Search *search, const Job *job, Error *error) {
    const size_t count = search->pairs.count;
    if (count == 0)
        return TRAJDB_OK;
    TRY(ARRAY_RESIZE(search->sums, count, error));
    TRY(search->backend->ops->refine(search->backend, job, search->pairs.items, count, search->sums.items,
                                     error));
    const StatInfoTable *members = &search->packed->blocks.items[job->block].stat;
    for (size_t i = 0; i < count; i++) {
        const Pair pair = search->pairs.items[i];
        const double score = exact_score(search->sums.items[i], search->queries.stat.point_count[pair.query],
                                         members->point_count[pair.member]);
        best_offer(&search->best.items[pair.query],
                   rank_key(score_millionths(score), members->trajectory[pair.member]));
    }
    return TRAJDB_OK;
}

// A query is done with the block once no bound that it has not seen can beat its k-th match.
static void close_windows(Search *search, uint32_t limit) {
    size_t open = 0;
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow window = search->windows.items[w];
        window.floor = best_floor(&search->best.items[window.query]);
        if (search->candidate_counts.items[w] == limit && window.ceiling > window.floor)
            search->windows.items[open++] = window;
    }
    search->windows.count = open;
}

static Status search_block(Search *search, size_t number, Error *error) {
    Backend *backend = search->backend;
    const Block *block = &search->packed->blocks.items[number];
    const Job job = {number, sts_model(search->request->params, &search->queries, block)};
    TRY(backend->ops->scan(backend, &job, error));

    TRY(ARRAY_RESIZE(search->windows, search->queries.stat.count, error));
    for (uint32_t query = 0; query < search->windows.count; query++)
        search->windows.items[query] = (KeyWindow){query, best_floor(&search->best.items[query]), UINT64_MAX};
    // The query itself, k matches and one to show that no more are needed: usually a single round. Ties and
    // loose bounds take more, each larger than the last.
    for (size_t wanted = search->k + 2; search->windows.count > 0;) {
        const size_t count = search->windows.count;
        const uint32_t limit =
            (uint32_t)MIN(MIN(wanted, (size_t)block->stat.count + 1), (size_t)BATCH_KEYS * 2 / count);
        TRY(ARRAY_RESIZE(search->candidates, count * limit, error));
        TRY(ARRAY_RESIZE(search->candidate_counts, count, error));
        TRY(backend->ops->select(backend, &job, search->windows.items, count, limit, search->candidates.items,
                                 search->candidate_counts.items, error));
        TRY(list_pairs(search, limit, error));
        TRY(refine_pairs(search, &job, error));
        close_windows(search, limit);
        TRY(monitor_poll(backend->monitor, error));
        wanted = (size_t)limit * 2;
    }
    return TRAJDB_OK;
}

static Status search_batch(Search *search, size_t first, size_t count, Error *error) {
    const TopkRequest *request = search->request;
    Backend *backend = search->backend;
    free(search->queries.memory);
    TRY(packer_pack(&search->packed->packer, request->queries + first, count, backend->pool, &search->queries,
                    error));
    TRY(backend->ops->set_queries(backend, &search->queries, error));
    TRY(ARRAY_RESIZE(search->best, count, error));
    TRY(ARRAY_RESIZE(search->best_keys, count * search->k, error));
    for (size_t query = 0; query < count; query++)
        search->best.items[query] = (BestKeys){search->best_keys.items + query * search->k, 0, search->k};

    for (size_t block = 0; block < search->packed->blocks.count; block++)
        TRY(search_block(search, block, error));
    for (size_t query = 0; query < count; query++) {
        BestKeys *best = &search->best.items[query];
        best_sort(best);
        TRY(request->sink(request->context, first + query, best->keys, best->count, error));
    }
    return TRAJDB_OK;
}

static Status search_batches(Search *search, Error *error) {
    const TopkRequest *request = search->request;
    const BlockLimits limits = {.trajectories = MIN(search->backend->batch_queries, BATCH_KEYS / search->k),
                                .slots = 1 << 20,
                                .places = SIZE_MAX,
                                .terms = 1 << 25};
    for (size_t first = 0, count = 0; first < request->query_count; first += count) {
        TRY(monitor_progress(search->backend->monitor, "searching", first, request->query_count, error));
        TRY(packer_measure(&search->packed->packer, request->queries + first, request->query_count - first,
                           limits, &count, error));
        TRY(search_batch(search, first, count, error));
    }
    return TRAJDB_OK;
}

Status topk_run(Packed *packed, Backend *backend, const TopkRequest *request, Error *error) {
    Search search = {.packed = packed,
                     .backend = backend,
                     .request = request,
                     .k = MAX(MIN(request->k, packed->index_in_block.count), 1)};
    const Status status = search_batches(&search, error);
    free(search.queries.memory);
    ARRAY_FREE(search.best);
    ARRAY_FREE(search.best_keys);
    ARRAY_FREE(search.windows);
    ARRAY_FREE(search.candidates);
    ARRAY_FREE(search.candidate_counts);
    ARRAY_FREE(search.pairs);
    ARRAY_FREE(search.sums);
    return status;
}

uint64_t topk_point_pairs(const TrackSet *set, const uint32_t *queries, size_t query_count) {
    uint64_t pairs = 0;
    for (size_t i = 0; i < query_count; i++) {
        const uint64_t points = set->tracks.items[queries[i]].point_count;
        pairs += points * (set->point_place.count - points);
    }
    return pairs;
}
