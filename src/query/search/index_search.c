#include "query/search/index_search.h"

#include "base/chores.h"
#include "query/index/walk.h"

// The search gives up once it has spent this share of a scan's time on what a scan would not do.
#define GIVING_UP_SHARE 0.3

enum {
    TASK_QUERIES = 2,
    GRADES_PER_KEY = 4, // what a key from a walk costs by the time that it has been refined or dropped
    FIRST_ROUND_WITH_THRESHOLD = 256, // since k then says little about the number of matches
};

static size_t query_count(const IndexSearch *search) {
    return contest_queries(search->listing.contest);
}

static const Summary *summary_of_query(const IndexSearch *search, size_t query) {
    const Batch *batch = search->listing.contest->batch;
    return track_summary(batch->list.packer->set, batch->block.stat.trajectory[query]);
}

// The keys that have just come are either the seeds, or may include the seeds once more.
static Status take_in_news(const IndexSearch *search, Lookup *lookup, Error *error) {
    KeySpan *keys = &lookup->waiting;
    lookup->has_news = false;
    for (size_t i = 0; !search->is_seeding && i < keys->count; i++)
        keys->items[i] = u32s_hold(&lookup->seeds, key_trajectory(keys->items[i])) ? 0 : keys->items[i];
    keys_drop_at_or_below(keys, 0);
    if (!search->is_seeding)
        return TRAJDB_OK;
    TRY(ARRAY_RESIZE(lookup->seeds, keys->count, error));
    for (size_t i = 0; i < keys->count; i++)
        lookup->seeds.items[i] = key_trajectory(keys->items[i]);
    u32s_sort_unique(&lookup->seeds);
    return TRAJDB_OK;
}

// ---- Walking the index on the host ----

// The time that is left is given out as the walks go on, so that a hopeless round ends early.
static bool can_afford_a_walk(IndexSearch *search) {
    const double share = 0.125 + (double)atomic_fetch_add(&search->walks, 1) / (double)query_count(search);
    const double spent_ns = walking_ns((double)atomic_load(&search->grades)) /
                            pool_threads(search->listing.contest->backend->pool);
    if (spent_ns > share * search->left_ns)
        atomic_store(&search->gives_up, true);
    return !atomic_load(&search->gives_up);
}

// After the seeds, it goes on until it has a key that is not a seed's, or the index has no more.
static Status walk_index(IndexSearch *search, Lookup *lookup, Error *error) {
    const Contest *contest = search->listing.contest;
    const Batch *batch = contest->batch;
    Walk walk = {.index = &contest->corpus->index,
                 .set = contest->corpus->set,
                 .summary_track = contest->corpus->summary_track.items,
                 .params = contest->request->params,
                 .query = summary_of_query(search, lookup->window.query),
                 .facing = batch->facing,
                 .limit = search->walk_keys,
                 .is_for_seeds = search->is_seeding,
                 .keys = &lookup->walked};
    do {
        walk.window = lookup->window;
        walk.left_some_out = false;
        lookup->walked.count = 0;
        TRY(contest->backend->walk_index(&walk, error));
        lookup->waiting = (KeySpan){lookup->walked.items, lookup->walked.count};
        TRY(take_in_news(search, lookup, error));
        if (!search->is_seeding)
            lookup->window.ceiling = walk.left_some_out ? walk.window.floor + 1 : 0;
    } while (!search->is_seeding && lookup->waiting.count == 0 &&
             lookup->window.ceiling > lookup->window.floor);
    atomic_fetch_add(&search->grades, walk.grades + GRADES_PER_KEY * lookup->waiting.count);
    return TRAJDB_OK;
}

// ---- Sweeping on the device ----

static Status plan_sweep(IndexSearch *search, Sweep *sweep, Error *error) {
    const Contest *contest = search->listing.contest;
    const Corpus *corpus = contest->corpus;
    const size_t count = query_count(search);
    TRY(ARRAY_RESIZE(search->query_summaries, count, error));
    TRY(ARRAY_RESIZE(search->windows, count, error));
    for (uint32_t query = 0; query < count; query++) {
        search->query_summaries.items[query] = *summary_of_query(search, query);
        search->windows.items[query] = contest_window(contest, query);
    }
    *sweep = (Sweep){corpus->set->summaries.items,
                     corpus->summary_track.items,
                     corpus->set->summaries.count,
                     corpus->index.settled.summaries.items,
                     corpus->index.settled.summaries.count,
                     corpus->index.serial,
                     corpus->mask_serial,
                     gauge_for(contest->request->params, contest->batch->facing),
                     search->query_summaries.items,
                     search->windows.items,
                     count};
    return TRAJDB_OK;
}

static void hand_out_swept_keys(IndexSearch *search) {
    const uint32_t *starts = search->swept.starts;
    for (size_t query = 0; query < query_count(search); query++) {
        Lookup *lookup = &search->lookups.items[query];
        const size_t count = starts[query + 1] - starts[query];
        lookup->waiting = (KeySpan){search->swept.keys + starts[query], count};
        lookup->has_news = true;
        lookup->window.ceiling = search->is_seeding ? lookup->window.ceiling : 0;
    }
}

static Status sweep_for_seeds(IndexSearch *search, Error *error) {
    const Contest *contest = search->listing.contest;
    const Gauge likeness = gauge_for_seeds(contest->request->params.measure, contest->batch->facing);
    Sweep plan;
    TRY(plan_sweep(search, &plan, error));
    TRY(contest->backend->ops->sweep_for_seeds(contest->backend, &plan, likeness, search->round_keys,
                                               &search->swept, error));
    hand_out_swept_keys(search);
    return TRAJDB_OK;
}

// Finds every key above the floors. If they are too many, it sheds queries; one query with too many is left
// to the walks.
static Status sweep(IndexSearch *search, Error *error) {
    Contest *contest = search->listing.contest;
    for (;;) {
        uint64_t found = 0;
        Sweep plan;
        TRY(plan_sweep(search, &plan, error));
        TRY(contest->backend->ops->sweep(contest->backend, &plan, &search->swept, &found, error));
        search->gives_up = listing_ns((double)found) > search->left_ns;
        if (search->gives_up || (found > contest->backend->most_swept && query_count(search) == 1))
            return TRAJDB_OK;
        if (found <= contest->backend->most_swept) {
            hand_out_swept_keys(search);
            return TRAJDB_OK;
        }
        search->fitting_queries = query_count(search) * contest->backend->most_swept / (2 * found) + 1;
        search->fitting_queries = MIN(search->fitting_queries, query_count(search) - 1);
        matches_keep_queries(contest->matches, search->fitting_queries);
    }
}

// ---- Taking the keys of a round ----

static Status refill(IndexSearch *search, Lookup *lookup, Error *error) {
    if (lookup->has_news)
        TRY(take_in_news(search, lookup, error));
    // No other key is waiting by the time that giants are no longer deferred.
    if (!search->defers_giants && lookup->deferred.count > 0) {
        lookup->waiting = (KeySpan){lookup->deferred.items, lookup->deferred.count};
        lookup->deferred.count = 0;
    }
    lookup->window.floor = contest_floor(search->listing.contest, lookup->window.query);
    keys_drop_at_or_below(&lookup->waiting, lookup->window.floor);
    const bool needs_a_walk = lookup->waiting.count == 0 && lookup->window.ceiling > lookup->window.floor;
    return needs_a_walk && can_afford_a_walk(search) ? walk_index(search, lookup, error) : TRAJDB_OK;
}

static Status take_keys(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    IndexSearch *search = context;
    const Corpus *corpus = search->listing.contest->corpus;
    for (size_t query = piece * TASK_QUERIES; query < MIN((piece + 1) * TASK_QUERIES, query_count(search));
         query++) {
        Lookup *lookup = &search->lookups.items[query];
        KeySpan *taken = &search->listing.taken.items[query].keys;
        TRY(refill(search, lookup, error));
        *taken = keys_take_best(&lookup->waiting, search->round_keys);
        const size_t count = taken->count;
        taken->count = 0;
        lookup->taken_points = 0;
        lookup->lacks_seats = false;
        for (size_t i = 0; i < count; i++) {
            const RankKey key = taken->items[i];
            if (search->defers_giants &&
                packer_is_giant(&corpus->packed.packer, key_trajectory(key), corpus->packed.limits)) {
                TRY(ARRAY_PUSH(lookup->deferred, key, error));
                continue;
            }
            taken->items[taken->count++] = key;
            lookup->taken_points +=
                key_grade(key) > 0 ? corpus->set->tracks.items[key_trajectory(key)].point_count : 0;
            lookup->lacks_seats |= !packed_holds(&corpus->packed, key_trajectory(key));
        }
        lookup->has_moved = count > 0;
    }
    return TRAJDB_OK;
}

static void charge_round(IndexSearch *search) {
    const Contest *contest = search->listing.contest;
    uint64_t pairs = 0;
    uint64_t point_pairs = 0;
    for (size_t query = 0; query < query_count(search); query++) {
        pairs += search->listing.taken.items[query].keys.count;
        point_pairs +=
            contest->batch->block.stat.point_count[query] * search->lookups.items[query].taken_points;
    }
    search->point_pairs_left += point_pairs;
    search->left_ns -=
        walking_ns((double)search->grades) / pool_threads(contest->backend->pool) + listing_ns((double)pairs);
    // Only a scan by levels has a cheaper way with a pair than this search has.
    if (search->scanning.strategy.scan == SCAN_BY_LEVELS)
        search->left_ns -= tighten_ns(&search->scanning, (double)pairs, (double)point_pairs);
    if (pairs > 0 && search->left_ns < 0)
        search->gives_up = true;
}

// Giants cost so much that they wait until all other tracks have raised the floors.
static bool has_more_to_do(IndexSearch *search) {
    bool has_moved = false;
    bool has_deferred = false;
    for (size_t query = 0; query < query_count(search); query++) {
        has_moved |= search->lookups.items[query].has_moved;
        has_deferred |= search->lookups.items[query].deferred.count > 0;
    }
    search->defers_giants &= has_moved;
    return has_moved || has_deferred;
}

static Status supply_taken(IndexSearch *search, Error *error) {
    Contest *contest = search->listing.contest;
    for (size_t query = 0; query < query_count(search); query++) {
        const KeySpan *taken = &search->listing.taken.items[query].keys;
        for (size_t i = 0; search->lookups.items[query].lacks_seats && i < taken->count; i++)
            if (key_grade(taken->items[i]) > 0)
                TRY(corpus_want(contest->corpus, key_trajectory(taken->items[i]), error));
    }
    contest->batch->is_sent &= contest->corpus->missing.count == 0;
    return corpus_supply(contest->corpus, error);
}

// ---- Rounds ----

static Status start(IndexSearch *search, Error *error) {
    Contest *contest = search->listing.contest;
    const Backend *backend = contest->backend;
    const TopkRequest *request = contest->request;
    const Bulk partners = corpus_bulk(contest->corpus);
    const Situation situation = rough_situation(backend->can, request->params, request->method.pruning, false,
                                                bulk_repeats_places(partners));
    search->scanning = (Estimate){&backend->costs,
                                  backend_threads(backend),
                                  partners,
                                  choose_strategy(&situation),
                                  contest->batch->block.stat.count,
                                  contest->batch->block.point_count};
    search->left_ns =
        request->method.pruning == PRUNE_ALWAYS ? INFINITY : GIVING_UP_SHARE * scan_ns(&search->scanning);
    search->gives_up = false;
    search->defers_giants = true;
    search->listing.steps = (StepsTaken){.strategy = search->scanning.strategy, .bound = BOUND_BY_SUMMARIES};
    search->point_pairs_left = 0;

    TRY(index_update(&contest->corpus->index, contest->corpus->set, backend->pool, error));
    TRY(listing_start(&search->listing, error));
    while (search->lookups.count < query_count(search))
        TRY(ARRAY_PUSH(search->lookups, (Lookup){0}, error));
    for (uint32_t query = 0; query < query_count(search); query++) {
        Lookup *lookup = &search->lookups.items[query];
        lookup->window = contest_window(contest, query);
        lookup->waiting.count = lookup->seeds.count = lookup->deferred.count = 0;
        lookup->has_news = false;
    }
    return TRAJDB_OK;
}

// The first round takes a few seeds, unless the queries have floors already. The next walk finds every key
// above the floor, as far as memory allows. Each round then takes more of those keys than the last.
Status index_search_run(IndexSearch *search, Error *error) {
    Contest *contest = search->listing.contest;
    const TopkRequest *request = contest->request;
    Backend *backend = contest->backend;
    TRY(start(search, error));
    const size_t k = contest_k(contest);
    const bool k_cuts = k < contest->corpus->partners.count;
    const Pace pace = choose_pace(backend->can, request->params, request->method.pruning);
    bool has_floor = topk_has_threshold(request) || contest_has_k_matches(contest);
    search->round_keys =
        topk_has_threshold(request) && !k_cuts ? FIRST_ROUND_WITH_THRESHOLD : k + pace.spare_seeds;
    for (bool may_sweep = backend->most_swept > 0;; search->round_keys *= pace.growth, has_floor |= k_cuts) {
        search->is_seeding = !has_floor && k_cuts;
        if (may_sweep && !search->is_seeding) {
            may_sweep = false;
            TRY(sweep(search, error));
        }
        // Each round brings every streamed block anew, so there the rounds are as few as the host's memory
        // allows.
        const size_t results = backend->streams_blocks ? BATCH_RESULTS : backend->batch_results;
        const size_t room = results * 2 / MAX(query_count(search), 1) + 1;
        search->round_keys =
            backend->streams_blocks && !search->is_seeding ? room : MIN(search->round_keys, room);
        search->walk_keys = search->is_seeding ? search->round_keys : room;
        search->grades = search->walks = 0;
        if (may_sweep && search->is_seeding && search->round_keys <= MOST_SWEPT_SEEDS)
            TRY(sweep_for_seeds(search, error));
        TRY(chores_run(backend->pool, divide_up(query_count(search), TASK_QUERIES), take_keys, search,
                       error));
        charge_round(search);
        if (search->gives_up || !has_more_to_do(search))
            return TRAJDB_OK;
        TRY(supply_taken(search, error));
        TRY(listing_run(&search->listing, has_floor, has_floor || search->round_keys > k, error));
        TRY(monitor_poll(backend->monitor, error));
    }
}

void index_search_free(IndexSearch *search) {
    for (size_t i = 0; i < search->lookups.count; i++) {
        ARRAY_FREE(search->lookups.items[i].seeds);
        ARRAY_FREE(search->lookups.items[i].walked);
        ARRAY_FREE(search->lookups.items[i].deferred);
    }
    ARRAY_FREE(search->lookups);
    ARRAY_FREE(search->query_summaries);
    ARRAY_FREE(search->windows);
    listing_free(&search->listing);
}
