#include "query/search/block_search.h"

#include "base/assertion.h"
#include "query/device/gpu_extras.h"

// With a threshold, k says little about the number of matches, so the first round takes at most this many.
enum { FIRST_ROUND_WITH_THRESHOLD = 64 };

static const Block *block_of(const BlockSearch *search) {
    return &search->contest->corpus->packed.blocks.items[search->job.block];
}

static Status open_windows(BlockSearch *search, Error *error) {
    TRY(ARRAY_RESIZE(search->windows, contest_queries(search->contest), error));
    for (uint32_t query = 0; query < search->windows.count; query++)
        search->windows.items[query] = contest_window(search->contest, query);
    search->job.first_track = search->windows.items[0].first_track;
    return TRAJDB_OK;
}

// ---- A round: select the best bounds in each window, and refine them ----

static Status refine_selected(BlockSearch *search, uint32_t limit, Error *error) {
    Listing *listing = &search->listing;
    TRY(listing_start(listing, error));
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow *window = &search->windows.items[w];
        const KeyWindow asked = *window;
        const KeySpan keys = {search->candidates.items + w * limit, search->candidate_counts.items[w]};
        ASSERT(keys.count <= limit);
        for (size_t i = 0; i < keys.count; i++) {
            ASSERT(window_holds(&asked, keys.items[i]));
            ASSERT(packed_seat(&search->contest->corpus->packed, key_trajectory(keys.items[i])).block ==
                   search->job.block);
            window->ceiling = MIN(window->ceiling, keys.items[i]);
        }
        listing->taken.items[window->query].keys = keys;
    }
    return search->tightens_by_rounds ? listing_run(listing, false, true, error)
                                      : listing_refine(listing, limit, error);
}

// A query is done with the block once no bound that it has not seen can beat its k-th match.
static void close_windows(BlockSearch *search, uint32_t limit) {
    size_t open = 0;
    for (size_t w = 0; w < search->windows.count; w++) {
        KeyWindow window = search->windows.items[w];
        if (window.query >= contest_queries(search->contest))
            break;
        const RankKey floor = contest_floor(search->contest, window.query);
        ASSERT(floor >= window.floor);
        window.floor = floor;
        if (search->candidate_counts.items[w] == limit && window.ceiling > window.floor)
            search->windows.items[open++] = window;
    }
    search->windows.count = open;
}

// Takes up to `*wanted` keys of each window, and lowers that number if memory or the block does not allow it.
static Status run_round(BlockSearch *search, size_t *wanted, Error *error) {
    Backend *backend = search->contest->backend;
    const size_t count = search->windows.count;
    *wanted =
        MIN(MIN(*wanted, (size_t)block_of(search)->stat.count + 1), backend->batch_results * 2 / count + 1);
    const uint32_t limit = (uint32_t)*wanted;
    TRY(ARRAY_RESIZE(search->candidates, count * limit, error));
    TRY(ARRAY_RESIZE(search->candidate_counts, count, error));
    TRY(backend->ops->select(backend, &search->job, search->windows.items, count, limit,
                             search->candidates.items, search->candidate_counts.items, error));
    TRY(refine_selected(search, limit, error));
    close_windows(search, limit);
    return monitor_poll(backend->monitor, error);
}

// The first round takes k keys, and one to show that no more are needed. Ties and loose bounds take more
// rounds, each larger than the last.
static Status empty_windows(BlockSearch *search, Error *error) {
    size_t wanted = contest_k(search->contest) + 1;
    if (topk_has_threshold(search->contest->request))
        wanted = MIN(wanted, FIRST_ROUND_WITH_THRESHOLD);
    for (; search->windows.count > 0; wanted *= 2)
        TRY(run_round(search, &wanted, error));
    return TRAJDB_OK;
}

// ---- Pruning ----

// The job, with the floors of the open windows.
static Status job_with_floors(BlockSearch *search, Job *job, Error *error) {
    TRY(u32s_fill(&search->least_bounds, search->contest->batch->block.stat.count, 0, error));
    for (size_t query = 0; query < search->windows.count; query++)
        search->least_bounds.items[query] = least_bound_above(search->windows.items[query].floor);
    *job = search->job;
    job->least_bounds = search->least_bounds.items;
    job->wanted = (uint32_t)contest_k(search->contest) + 1; // a stored query is among its own best
    return TRAJDB_OK;
}

static Status use_the_wait(BlockSearch *search, Error *error) {
    return search->contest->backend->can.works_in_background ? batch_pack_ahead(search->contest->batch, error)
                                                             : TRAJDB_OK;
}

// Leaves bounds in the windows that are fit to refine by, unless it finds that a scan will do that sooner.
static Status prune(BlockSearch *search, const Estimate *estimate, size_t seeds, BlockOutcome *outcome,
                    Error *error) {
    Backend *backend = search->contest->backend;
    TRY(open_windows(search, error));
    TRY(batch_send(search->contest->batch, !search->job.strategy.bounds_by_patches, error));
    Job job;
    TRY(job_with_floors(search, &job, error));
    TRY(backend->ops->bound(backend, &job, error));
    outcome->steps.bound = job.strategy.bounds_by_patches ? BOUND_BY_PATCHES : BOUND_BY_GROUPS;
    TRY(use_the_wait(search, error));
    search->listing.point_pairs_refined = 0;
    outcome->steps.tightened = search->tightens_by_rounds =
        job.strategy.bounds_by_patches && !job.strategy.skips_tightening;
    if (seeds > 0)
        TRY(run_round(search, &seeds, error));
    Survivors survivors = {0};
    if (search->windows.count > 0)
        TRY(backend->ops->collect(backend, &search->job, search->windows.items, search->windows.count,
                                  &survivors, error));
    if (!allowance_book_try(&search->allowance, estimate, seeds, survivors,
                            survivors.pairs <= backend->most_survivors)) {
        // The scan brings the seeds up again, and they or better matches replace whatever they pushed out.
        matches_forget(search->contest->matches, &search->contest->corpus->packed, search->job.block);
        outcome->steps.scanned = true;
        outcome->steps.tightened = search->tightens_by_rounds = false;
        return TRAJDB_OK;
    }
    outcome->point_pairs_left = search->listing.point_pairs_refined + survivors.point_pairs;
    // With no floor, every pair will be refined whatever its bound.
    const bool has_floor =
        seeds > 0 || contest_has_k_matches(search->contest) || topk_has_threshold(search->contest->request);
    if (survivors.pairs == 0 || !has_floor || search->tightens_by_rounds ||
        search->job.strategy.skips_tightening)
        return TRAJDB_OK;
    outcome->steps.tightened = true;
    return backend->ops->tighten(backend, &search->job, survivors.pairs, error);
}

static Status scan(BlockSearch *search, Error *error) {
    TRY(open_windows(search, error));
    TRY(batch_send(search->contest->batch, false, error));
    Job job;
    TRY(job_with_floors(search, &job, error));
    TRY(backend_scan(search->contest->backend, &job, error));
    return use_the_wait(search, error);
}

Status block_search_run(BlockSearch *search, size_t number, BlockOutcome *outcome, Error *error) {
    const TopkRequest *request = search->contest->request;
    const Backend *backend = search->contest->backend;
    const Block *queries = &search->contest->batch->block;
    search->tightens_by_rounds = false;
    search->listing.contest = search->contest;
    search->job = contest_job(search->contest, number);
    const Estimate estimate = {&backend->costs,      backend_threads(backend), bulk_of(block_of(search)),
                               search->job.strategy, queries->stat.count,      queries->point_count};

    size_t seeds = 0;
    const bool tries =
        allowance_permits_try(&search->allowance, &estimate, contest_has_k_matches(search->contest), &seeds);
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
    ARRAY_FREE(search->least_bounds);
    ARRAY_FREE(search->candidates);
    ARRAY_FREE(search->candidate_counts);
    listing_free(&search->listing);
}
