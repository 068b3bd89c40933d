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

static Status walk_for_seeds(IndexWalker walker, Walk *walk, Lookup *lookup, Error *error) {
    TRY(walker(walk, error));
    TRY(ARRAY_RESIZE(lookup->seeds, walk->keys->count, error));
    for (size_t i = 0; i < walk->keys->count; i++)
        lookup->seeds.items[i] = key_trajectory(walk->keys->items[i]);
    u32s_sort_unique(&lookup->seeds);
    return TRAJDB_OK;
}

static void drop_seeds(Lookup *lookup) {
    U64s *keys = &lookup->waiting;
    for (size_t i = 0; i < keys->count; i++)
        keys->items[i] = u32s_hold(&lookup->seeds, key_trajectory(keys->items[i])) ? 0 : keys->items[i];
    keys_drop_at_or_below(keys, 0);
}

// Goes on until it has a key that is not a seed's, or the index has no more.
static Status walk_past_seeds(IndexWalker walker, Walk *walk, Lookup *lookup, Error *error) {
    U64s *keys = walk->keys;
    while (keys->count == 0 && lookup->window.ceiling > lookup->window.floor) {
        walk->window = lookup->window;
        walk->left_some_out = false;
        TRY(walker(walk, error));
        lookup->window.ceiling = walk->left_some_out ? walk->window.floor + 1 : 0;
        drop_seeds(lookup);
    }
    return TRAJDB_OK;
}

static Status walk_index(IndexSearch *search, Lookup *lookup, Error *error) {
    const Contest *contest = search->listing.contest;
    const Batch *batch = contest->batch;
    Walk walk = {.index = &contest->corpus->index,
                 .set = contest->corpus->set,
                 .summary_track = contest->corpus->summary_track.items,
                 .params = contest->request->params,
                 .query = summary_of_query(search, lookup->window.query),
                 .facing = batch->facing,
                 .window = lookup->window,
                 .limit = search->walk_keys,
                 .is_for_seeds = search->is_seeding,
                 .keys = &lookup->waiting};
    TRY((search->is_seeding ? walk_for_seeds : walk_past_seeds)(contest->backend->walk_index, &walk, lookup,
                                                                error));
    atomic_fetch_add(&search->grades, walk.grades + GRADES_PER_KEY * lookup->waiting.count);
    return TRAJDB_OK;
}

// ---- Sweeping on the device ----

static Status sweep_once(IndexSearch *search, uint64_t *found, Error *error) {
    const Contest *contest = search->listing.contest;
    const Corpus *corpus = contest->corpus;
    const size_t count = query_count(search);
    TRY(ARRAY_RESIZE(search->query_summaries, count, error));
    TRY(ARRAY_RESIZE(search->windows, count, error));
    for (uint32_t query = 0; query < count; query++) {
        search->query_summaries.items[query] = *summary_of_query(search, query);
        search->windows.items[query] = contest_window(contest, query);
    }
    const Sweep sweep = {corpus->set->summaries.items,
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
    return contest->backend->ops->sweep(contest->backend, &sweep, &search->swept, found, error);
}

// Tells each lookup where its keys are. The lookups then fetch their keys side by side.
static void hand_out_swept_keys(IndexSearch *search) {
    const uint32_t *starts = search->swept.starts.items;
    for (size_t query = 0; query < query_count(search); query++) {
        Lookup *lookup = &search->lookups.items[query];
        lookup->first_swept = starts[query];
        lookup->swept_count = starts[query + 1] - starts[query];
        lookup->window.ceiling = 0;
    }
}

// Finds every key above the floors. If they are too many, it sheds queries; one query with too many is left
// to the walks.
static Status sweep(IndexSearch *search, Error *error) {
    Contest *contest = search->listing.contest;
    for (;;) {
        uint64_t found = 0;
        TRY(sweep_once(search, &found, error));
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
    while (!search->defers_giants && lookup->deferred.count > 0)
        TRY(ARRAY_PUSH(lookup->waiting, lookup->deferred.items[--lookup->deferred.count], error));
    if (lookup->swept_count > 0) {
        TRY(ARRAY_RESIZE(lookup->waiting, lookup->swept_count, error));
        memcpy(lookup->waiting.items, search->swept.keys.items + lookup->first_swept,
               lookup->swept_count * sizeof(RankKey));
        lookup->swept_count = 0;
        drop_seeds(lookup);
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
        U64s *taken = &search->listing.taken.items[query].keys;
        TRY(refill(search, lookup, error));
        const size_t count = keys_bring_best_forward(&lookup->waiting, search->round_keys);
        TRY(ARRAY_RESERVE(*taken, count, error));
        taken->count = 0;
        lookup->taken_points = 0;
        lookup->lacks_seats = false;
        for (size_t i = 0; i < count; i++) {
            const RankKey key = lookup->waiting.items[i];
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
        keys_drop_first(&lookup->waiting, count);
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
        const U64s *taken = &search->listing.taken.items[query].keys;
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

    TRY(index_update(&contest->corpus->index, contest->corpus->set, error));
    TRY(listing_start(&search->listing, error));
    while (search->lookups.count < query_count(search))
        TRY(ARRAY_PUSH(search->lookups, (Lookup){0}, error));
    for (uint32_t query = 0; query < query_count(search); query++) {
        Lookup *lookup = &search->lookups.items[query];
        lookup->window = contest_window(contest, query);
        lookup->waiting.count = lookup->seeds.count = lookup->deferred.count = lookup->swept_count = 0;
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
        const size_t room = backend->batch_results * 2 / MAX(query_count(search), 1) + 1;
        search->round_keys = MIN(search->round_keys, room);
        search->walk_keys = search->is_seeding ? search->round_keys : room;
        search->grades = search->walks = 0;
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
        ARRAY_FREE(search->lookups.items[i].waiting);
        ARRAY_FREE(search->lookups.items[i].deferred);
    }
    ARRAY_FREE(search->lookups);
    ARRAY_FREE(search->query_summaries);
    ARRAY_FREE(search->windows);
    ARRAY_FREE(search->swept.keys);
    ARRAY_FREE(search->swept.starts);
    listing_free(&search->listing);
}
