#include "query/search/block_search.h"

#include "base/assertion.h"
#include "query/device/gpu_extras.h"

// With a threshold, k says little about the number of matches, so the first round takes at most this many.
enum { FIRST_ROUND_WITH_THRESHOLD = 64 };

static const Block *block_of(const BlockSearch *search) {
    return &search->packed->blocks.items[search->job.block];
}

// The k-th match that the query has so far, in either direction.
static Match kth_match(const BlockSearch *search, size_t query) {
    const Match own = best_floor(&search->matches->queries.items[query].best);
    const Match rival = search->rivals ? best_floor(&search->rivals->queries.items[query].best) : own;
    return match_beats(rival, own) ? rival : own;
}

// What a match must beat to become one of the query's.
static Match floor_of(const BlockSearch *search, size_t query) {
    const Match last = kth_match(search, query);
    const Match threshold = floor_at(search->request->least_merit);
    return match_beats(last, threshold) ? last : threshold;
}

static Status offer(BlockSearch *search, size_t query, Match match, Error *error) {
    return match_beats(match, floor_of(search, query)) ? matches_offer(search->matches, query, match, error)
                                                       : TRAJDB_OK;
}

static Status open_windows(BlockSearch *search, Error *error) {
    const Partners partners = search->request->partners;
    TRY(ARRAY_RESIZE(search->windows, search->matches->queries.count, error));
    for (uint32_t query = 0; query < search->windows.count; query++) {
        const uint32_t own = search->batch->block.stat.trajectory[query];
        search->windows.items[query] =
            (KeyWindow){.query = query,
                        .first_track = partners == PARTNERS_LATER ? own : 0,
                        .own_track = partners == PARTNERS_ALL ? NO_NUMBER : own,
                        .floor = floor_key(search->job.measure, floor_of(search, query)),
                        .ceiling = UINT64_MAX};
    }
    search->job.first_track = search->windows.items[0].first_track;
    return TRAJDB_OK;
}

// ---- A round: select the best bounds in each window, and refine them ----

static Status list_pairs(BlockSearch *search, uint32_t limit, Error *error) {
    search->pairs.count = search->pair_keys.count = 0;
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow *window = &search->windows.items[w];
        const KeyWindow asked = *window;
        ASSERT(search->candidate_counts.items[w] <= limit);
        for (size_t i = 0; i < search->candidate_counts.items[w]; i++) {
            const RankKey key = search->candidates.items[w * limit + i];
            const uint32_t track = key_trajectory(key);
            ASSERT(window_holds(&asked, key));
            ASSERT(search->packed->block_of.items[track] == search->job.block);
            window->ceiling = MIN(window->ceiling, key);
            if (key_grade(key) == 0) {
                TRY(offer(search, window->query,
                          (Match){worst_merit(search->job.measure), track, search->batch->facing}, error));
                continue;
            }
            TRY(ARRAY_PUSH(search->pairs,
                           ((Pair){window->query, search->packed->index_in_block.items[track]}), error));
            TRY(ARRAY_PUSH(search->pair_keys, key, error));
        }
    }
    return TRAJDB_OK;
}

static Status refine_pairs(BlockSearch *search, Error *error) {
    const size_t count = search->pairs.count;
    const Block *block = block_of(search);
    if (count == 0)
        return TRAJDB_OK;
    TRY(ARRAY_RESIZE(search->sums, count, error));
    TRY(search->backend->ops->refine(search->backend, &search->job, search->pairs.items, count,
                                     search->sums.items, error));
    for (size_t i = 0; i < count; i++) {
        const Pair pair = search->pairs.items[i];
        const double score =
            exact_score(&search->job, search->sums.items[i], &search->batch->block, block, pair);
        const Match match = {merit_of(search->job.measure, as_printed(score)),
                             block->stat.trajectory[pair.member], search->batch->facing};
        // Every answer rests on this: a bound is never worse than its score.
        ASSERT(search->pair_keys.items[i] > floor_key(search->job.measure, floor_at(match.merit)));
        TRY(offer(search, pair.query, match, error));
    }
    return TRAJDB_OK;
}

// A query is done with the block once no bound that it has not seen can beat its k-th match.
static void close_windows(BlockSearch *search, uint32_t limit) {
    size_t open = 0;
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow window = search->windows.items[w];
        if (window.query >= search->matches->queries.count)
            break;
        const RankKey floor = floor_key(search->job.measure, floor_of(search, window.query));
        ASSERT(floor >= window.floor);
        window.floor = floor;
        if (search->candidate_counts.items[w] == limit && window.ceiling > window.floor)
            search->windows.items[open++] = window;
    }
    search->windows.count = open;
}

// Takes up to `*wanted` keys of each window, and lowers that number if memory or the block does not allow it.
static Status run_round(BlockSearch *search, size_t *wanted, Error *error) {
    Backend *backend = search->backend;
    const size_t count = search->windows.count;
    *wanted =
        MIN(MIN(*wanted, (size_t)block_of(search)->stat.count + 1), backend->batch_results * 2 / count + 1);
    const uint32_t limit = (uint32_t)*wanted;
    TRY(ARRAY_RESIZE(search->candidates, count * limit, error));
    TRY(ARRAY_RESIZE(search->candidate_counts, count, error));
    TRY(backend->ops->select(backend, &search->job, search->windows.items, count, limit,
                             search->candidates.items, search->candidate_counts.items, error));
    TRY(list_pairs(search, limit, error));
    TRY(refine_pairs(search, error));
    matches_shed(search->matches, backend->batch_results);
    close_windows(search, limit);
    return monitor_poll(backend->monitor, error);
}

static size_t k_of(const BlockSearch *search) {
    return search->matches->queries.items[0].best.capacity;
}

// The first round takes k keys, and one to show that no more are needed. Ties and loose bounds take more
// rounds, each larger than the last.
static Status empty_windows(BlockSearch *search, Error *error) {
    size_t wanted = k_of(search) + 1;
    if (topk_has_threshold(search->request))
        wanted = MIN(wanted, FIRST_ROUND_WITH_THRESHOLD);
    for (; search->windows.count > 0; wanted *= 2)
        TRY(run_round(search, &wanted, error));
    return TRAJDB_OK;
}

// ---- Pruning ----

static bool has_k_matches(const BlockSearch *search) {
    bool all_have = true;
    for (size_t query = 0; query < search->matches->queries.count; query++)
        all_have &= kth_match(search, query).track != floor_at(-INFINITY).track;
    return all_have;
}

static Status use_the_wait(BlockSearch *search, Error *error) {
    return search->backend->can.works_in_background ? batch_pack_ahead(search->batch, error) : TRAJDB_OK;
}

static uint64_t point_pairs_refined(const BlockSearch *search) {
    uint64_t point_pairs = 0;
    for (size_t i = 0; i < search->pairs.count; i++)
        point_pairs += (uint64_t)search->batch->block.stat.point_count[search->pairs.items[i].query] *
                       block_of(search)->stat.point_count[search->pairs.items[i].member];
    return point_pairs;
}

// Leaves bounds in the windows that are fit to refine by, unless it finds that a scan will do that sooner.
static Status prune(BlockSearch *search, const Estimate *estimate, size_t seeds, BlockOutcome *outcome,
                    Error *error) {
    Backend *backend = search->backend;
    TRY(open_windows(search, error));
    TRY(batch_send(search->batch, search->job.strategy.bound == BOUND_BY_GROUPS, error));
    TRY(backend->ops->bound(backend, &search->job, error));
    outcome->steps.bounded = true;
    TRY(use_the_wait(search, error));
    search->pairs.count = 0;
    if (seeds > 0)
        TRY(run_round(search, &seeds, error));
    Survivors survivors = {0};
    if (search->windows.count > 0)
        TRY(backend->ops->collect(backend, &search->job, search->windows.items, search->windows.count,
                                  &survivors, error));
    if (!allowance_book_try(&search->allowance, estimate, seeds, survivors,
                            survivors.pairs <= backend->most_survivors)) {
        // The scan brings the seeds up again, and they or better matches replace whatever they pushed out.
        matches_forget(search->matches, search->packed->block_of.items, search->job.block);
        outcome->steps.scanned = true;
        return TRAJDB_OK;
    }
    outcome->point_pairs_left = point_pairs_refined(search) + survivors.point_pairs;
    // With no floor, every pair will be refined whatever its bound.
    const bool has_floor = seeds > 0 || has_k_matches(search) || topk_has_threshold(search->request);
    if (survivors.pairs == 0 || !has_floor || search->job.strategy.skips_tightening)
        return TRAJDB_OK;
    search->situation.survivors_are_long = survivors.point_pairs / survivors.pairs >= LONG_PAIR;
    search->job.strategy = choose_strategy(&search->situation);
    outcome->steps.tightened = true;
    return backend->ops->tighten(backend, &search->job, survivors.pairs, error);
}

static Status scan(BlockSearch *search, Error *error) {
    TRY(open_windows(search, error));
    TRY(batch_send(search->batch, false, error));
    TRY(backend_scan(search->backend, &search->job, error));
    return use_the_wait(search, error);
}

Status block_search_run(BlockSearch *search, size_t number, BlockOutcome *outcome, Error *error) {
    const TopkRequest *request = search->request;
    const Backend *backend = search->backend;
    const Block *queries = &search->batch->block;
    const Block *block = &search->packed->blocks.items[number];
    search->situation = situation_of(backend->can, request->params, request->method.pruning, queries, block);
    search->job = job_for(&search->situation, queries, block, number);
    search->job.partners = request->partners;
    search->job.kernel = request->method.kernel;
    const Estimate estimate = {&backend->costs,      backend_threads(backend), block,
                               search->job.strategy, queries->stat.count,      queries->point_count};

    size_t seeds = 0;
    const bool tries = allowance_permits_try(&search->allowance, &estimate, has_k_matches(search), &seeds);
    *outcome = (BlockOutcome){.steps = {.kernel = request->method.kernel, .scanned = !tries}};
    if (tries)
        TRY(prune(search, &estimate, seeds, outcome, error));
    if (outcome->steps.scanned)
        TRY(scan(search, error));
    outcome->steps.strategy = search->job.strategy;
    return empty_windows(search, error);
}

void block_search_free(BlockSearch *search) {
    ARRAY_FREE(search->windows);
    ARRAY_FREE(search->candidates);
    ARRAY_FREE(search->candidate_counts);
    ARRAY_FREE(search->pairs);
    ARRAY_FREE(search->pair_keys);
    ARRAY_FREE(search->sums);
}
