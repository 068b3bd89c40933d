#include "query/topk.h"

// With a threshold, k says little about the number of matches, so the first round takes at most this many.
enum { FIRST_ROUND_WITH_THRESHOLD = 64 };

typedef struct Search {
    Packed *packed;
    Backend *backend;
    const TopkRequest *request;
    size_t k;

    Batch batch;
    uint64_t pairs_scanned;
    ARRAY(BestKeys) best; // for each query of the batch
    U64s best_keys;

    ARRAY(KeyWindow) windows; // of the queries that the block may still have matches for
    U64s candidates;
    U32s candidate_counts;
    ARRAY(Pair) pairs;
    ARRAY(PairSums) sums;
} Search;

static bool is_partner(const Search *search, size_t query, uint32_t track) {
    const Partners partners = search->request->partners;
    const uint32_t own = search->batch.block.stat.trajectory[query];
    return partners == PARTNERS_ALL || track > own || (partners == PARTNERS_OTHERS && track < own);
}

// What a key must exceed to become one of the query's matches.
static RankKey floor_of(const Search *search, size_t query) {
    return MAX(best_floor(&search->best.items[query]),
               rank_key(search->request->least_millionths, NO_NUMBER));
}

static Status list_pairs(Search *search, uint32_t limit, Error *error) {
    search->pairs.count = 0;
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow *window = &search->windows.items[w];
        for (size_t i = 0; i < search->candidate_counts.items[w]; i++) {
            const RankKey key = search->candidates.items[w * limit + i];
            const uint32_t track = key_trajectory(key);
            window->ceiling = MIN(window->ceiling, key);
            if (!is_partner(search, window->query, track))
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
        const double score =
            exact_score(search->sums.items[i], search->batch.block.stat.point_count[pair.query],
                        members->point_count[pair.member]);
        const RankKey key = rank_key(score_millionths(score), members->trajectory[pair.member]);
        if (key > floor_of(search, pair.query))
            best_offer(&search->best.items[pair.query], key);
    }
    return TRAJDB_OK;
}

// A query is done with the block once no bound that it has not seen can beat its k-th match.
static void close_windows(Search *search, uint32_t limit) {
    size_t open = 0;
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow window = search->windows.items[w];
        window.floor = floor_of(search, window.query);
        if (search->candidate_counts.items[w] == limit && window.ceiling > window.floor)
            search->windows.items[open++] = window;
    }
    search->windows.count = open;
}

static Status search_block(Search *search, size_t number, Error *error) {
    Backend *backend = search->backend;
    const Block *block = &search->packed->blocks.items[number];
    const Job job = {number, sts_model(search->request->params, &search->batch.block, block)};
    TRY(backend->ops->scan(backend, &job, error));

    TRY(ARRAY_RESIZE(search->windows, search->batch.block.stat.count, error));
    for (uint32_t query = 0; query < search->windows.count; query++)
        search->windows.items[query] = (KeyWindow){query, floor_of(search, query), UINT64_MAX};
    // The query itself, k matches and one to show that no more are needed: usually a single round. Ties and
    // loose bounds take more, each larger than the last.
    size_t wanted = search->request->least_millionths > 0 ? MIN(search->k + 2, FIRST_ROUND_WITH_THRESHOLD)
                                                          : search->k + 2;
    while (search->windows.count > 0) {
        const size_t count = search->windows.count;
        const uint32_t limit =
            (uint32_t)MIN(MIN(wanted, (size_t)block->stat.count + 1), (size_t)BATCH_RESULTS * 2 / count);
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

static uint64_t points_in(const Block *block) {
    uint64_t points = 0;
    for (size_t i = 0; i < block->stat.count; i++)
        points += block->stat.point_count[i];
    return points;
}

static Status search_blocks(Search *search, Error *error) {
    const Block *queries = &search->batch.block;
    const Partners partners = search->request->partners;
    size_t tracks_so_far = 0;
    for (size_t number = 0; number < search->packed->blocks.count; number++) {
        const Block *block = &search->packed->blocks.items[number];
        tracks_so_far += block->stat.count;
        if (partners == PARTNERS_LATER && tracks_so_far <= queries->stat.trajectory[0])
            continue;
        TRY(search_block(search, number, error));
        search->pairs_scanned += points_in(queries) * points_in(block);
    }
    for (size_t query = 0; partners != PARTNERS_ALL && query < queries->stat.count; query++)
        search->pairs_scanned -=
            (uint64_t)queries->stat.point_count[query] * queries->stat.point_count[query];
    return TRAJDB_OK;
}

static Status search_next_batch(Search *search, Error *error) {
    TRY(batch_next(&search->batch, search->k, error));
    const size_t count = search->batch.block.stat.count;
    TRY(ARRAY_RESIZE(search->best, count, error));
    TRY(ARRAY_RESIZE(search->best_keys, count * search->k, error));
    for (size_t query = 0; query < count; query++)
        search->best.items[query] = (BestKeys){search->best_keys.items + query * search->k, 0, search->k};
    TRY(search_blocks(search, error));
    for (size_t query = 0; query < count; query++) {
        BestKeys *best = &search->best.items[query];
        best_sort(best);
        TRY(search->request->sink(search->request->context, search->batch.first + query, best->keys,
                                  best->count, error));
    }
    return TRAJDB_OK;
}

Status topk_run(Packed *packed, Backend *backend, const TopkRequest *request, uint64_t *pairs_scanned,
                Error *error) {
    Search search = {.packed = packed,
                     .backend = backend,
                     .request = request,
                     .k = MAX(MIN(request->k, packed->index_in_block.count), 1),
                     .batch = {.list = request->queries, .backend = backend}};
    Status status = TRAJDB_OK;
    while (status == TRAJDB_OK && batch_has_next(&search.batch))
        status = search_next_batch(&search, error);
    if (pairs_scanned)
        *pairs_scanned = search.pairs_scanned;
    free(search.batch.block.memory);
    ARRAY_FREE(search.best);
    ARRAY_FREE(search.best_keys);
    ARRAY_FREE(search.windows);
    ARRAY_FREE(search.candidates);
    ARRAY_FREE(search.candidate_counts);
    ARRAY_FREE(search.pairs);
    ARRAY_FREE(search.sums);
    return status;
}

uint64_t topk_point_pairs(const TrackSet *searched, const TrackSet *query_set, const U32s *queries,
                          Partners partners) {
    uint64_t pairs = 0;
    for (size_t i = 0; i < queries->count; i++) {
        const uint64_t points = query_set->tracks.items[queries->items[i]].point_count;
        pairs += points * (searched->point_place.count - (partners == PARTNERS_ALL ? 0 : points));
    }
    return partners == PARTNERS_LATER ? pairs / 2 : pairs;
}
