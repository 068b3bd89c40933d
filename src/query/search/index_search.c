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
    return contest_queries(search->contest);
}

static void drop_at_or_below(U64s *keys, RankKey floor) {
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++) {
        keys->items[kept] = keys->items[i];
        kept += keys->items[i] > floor;
    }
    keys->count = kept;
}

// Moves the best keys to the front, and returns their number, which is at most `wanted`.
static size_t bring_best_forward(U64s *keys, size_t wanted) {
    if (keys->count > wanted)
        keys_move_best_to_front(keys->items, keys->count, wanted);
    return MIN(keys->count, wanted);
}

static void drop_first(U64s *keys, size_t count) {
    const size_t moved = MIN(count, keys->count - count);
    keys->count -= count;
    if (moved > 0)
        memcpy(keys->items, keys->items + keys->count + count - moved, moved * sizeof *keys->items);
}

// ---- Taking keys from the index ----

// The time that is left is given out as the walks go on, so that a hopeless round ends early.
static bool can_afford_a_walk(IndexSearch *search) {
    const double share = 0.125 + (double)atomic_fetch_add(&search->walks, 1) / (double)query_count(search);
    const double spent_ns =
        walking_ns((double)atomic_load(&search->grades)) / pool_threads(search->contest->backend->pool);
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

// Goes on until it has a key that is not a seed's, or the index has no more.
static Status walk_past_seeds(IndexWalker walker, Walk *walk, Lookup *lookup, Error *error) {
    U64s *keys = walk->keys;
    while (keys->count == 0 && lookup->window.ceiling > lookup->window.floor) {
        walk->window = lookup->window;
        walk->left_some_out = false;
        TRY(walker(walk, error));
        lookup->window.ceiling = walk->left_some_out ? walk->window.floor + 1 : 0;
        for (size_t i = 0; i < keys->count; i++)
            keys->items[i] = u32s_hold(&lookup->seeds, key_trajectory(keys->items[i])) ? 0 : keys->items[i];
        drop_at_or_below(keys, 0);
    }
    return TRAJDB_OK;
}

static Status walk_index(IndexSearch *search, Lookup *lookup, Error *error) {
    const Contest *contest = search->contest;
    const Batch *batch = contest->batch;
    const Summary *query =
        track_summary(batch->list.packer->set, batch->block.stat.trajectory[lookup->window.query]);
    Walk walk = {.index = &contest->corpus->index,
                 .set = contest->corpus->set,
                 .summary_track = contest->corpus->summary_track.items,
                 .params = contest->request->params,
                 .query = query,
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

static Status take_keys(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    IndexSearch *search = context;
    for (size_t query = piece * TASK_QUERIES; query < MIN((piece + 1) * TASK_QUERIES, query_count(search));
         query++) {
        Lookup *lookup = &search->lookups.items[query];
        lookup->window.floor = contest_floor(search->contest, query);
        drop_at_or_below(&lookup->waiting, lookup->window.floor);
        if (lookup->waiting.count == 0 && lookup->window.ceiling > lookup->window.floor &&
            can_afford_a_walk(search))
            TRY(walk_index(search, lookup, error));
        const size_t count = bring_best_forward(&lookup->waiting, search->round_keys);
        TRY(ARRAY_RESIZE(lookup->taken, count, error));
        if (count > 0)
            memcpy(lookup->taken.items, lookup->waiting.items, count * sizeof(RankKey));
        drop_first(&lookup->waiting, count);
    }
    return TRAJDB_OK;
}

// Has the corpus supply the tracks of the keys that were taken, and charges the round's time.
static Status prepare_round(IndexSearch *search, bool *has_keys, Error *error) {
    Contest *contest = search->contest;
    const Track *tracks = contest->corpus->set->tracks.items;
    uint64_t pairs = 0;
    uint64_t point_pairs = 0;
    for (size_t query = 0; query < query_count(search); query++) {
        const U64s *taken = &search->lookups.items[query].taken;
        pairs += taken->count;
        for (size_t i = 0; i < taken->count; i++) {
            if (key_grade(taken->items[i]) == 0)
                continue;
            const uint32_t track = key_trajectory(taken->items[i]);
            point_pairs +=
                (uint64_t)contest->batch->block.stat.point_count[query] * tracks[track].point_count;
            TRY(corpus_want(contest->corpus, track, error));
        }
    }
    *has_keys = pairs > 0;
    search->point_pairs_left += point_pairs;
    search->left_ns -=
        walking_ns((double)search->grades) / pool_threads(contest->backend->pool) + listing_ns((double)pairs);
    // Only a scan by levels has a cheaper way with a pair than this search has.
    if (search->scanning.strategy.scan == SCAN_BY_LEVELS)
        search->left_ns -= tighten_ns(&search->scanning, (double)pairs, (double)point_pairs);
    if (*has_keys && search->left_ns < 0)
        search->gives_up = true;
    if (search->gives_up)
        return TRAJDB_OK;
    contest->batch->is_sent &= contest->corpus->missing.count == 0;
    TRY(corpus_supply(contest->corpus, error));
    TRY(ARRAY_RESIZE(search->jobs, contest->corpus->packed.blocks.count, error));
    for (size_t block = 0; block < search->jobs.count; block++) {
        search->jobs.items[block] = contest_job(contest, block);
        search->jobs.items[block].least_bounds = search->least_bounds.items;
    }
    return TRAJDB_OK;
}

// ---- Handing pairs to the back end ----

static void choose_keys(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    IndexSearch *search = context;
    for (size_t query = first; query < end; query++) {
        Lookup *lookup = &search->lookups.items[query];
        lookup->listed = 0;
        if (lookup->taken.count == 0)
            continue;
        const RankKey floor = contest_floor(search->contest, query);
        search->least_bounds.items[query] = least_bound_above(floor);
        drop_at_or_below(&lookup->taken, floor);
        lookup->listed = bring_best_forward(&lookup->taken, search->refined_keys);
    }
}

// Lists the pairs of each query's best `most` taken keys, block by block. A key with the grade 0 is left out.
static Status list_pairs(IndexSearch *search, size_t most, Error *error) {
    const Packed *packed = &search->contest->corpus->packed;
    search->refined_keys = most;
    TRY(pool_run(search->contest->backend->pool, query_count(search), 64, choose_keys, search, error));
    TRY(ARRAY_RESIZE(search->block_ends, packed->blocks.count + 1, error));
    uint64_t *ends = memset(search->block_ends.items, 0, search->block_ends.count * sizeof *ends);
    const Lookup *lookups = search->lookups.items;
    for (const Lookup *lookup = lookups; lookup < lookups + query_count(search); lookup++)
        for (size_t i = 0; i < lookup->listed; i++)
            if (key_grade(lookup->taken.items[i]) > 0)
                ends[packed_seat(packed, key_trajectory(lookup->taken.items[i])).block + 1]++;
    for (size_t block = 0; block < packed->blocks.count; block++)
        ends[block + 1] += ends[block];
    const size_t count = ends[packed->blocks.count];
    TRY(ARRAY_RESIZE(search->pairs, count, error));
    TRY(ARRAY_RESIZE(search->pair_keys, count, error));
    // Each block's entry moves from the start of its pairs to their end.
    for (const Lookup *lookup = lookups; lookup < lookups + query_count(search); lookup++) {
        for (RankKey *key = lookup->taken.items; key && key < lookup->taken.items + lookup->listed; key++) {
            if (key_grade(*key) == 0)
                continue;
            const Seat seat = packed_seat(packed, key_trajectory(*key));
            search->pair_keys.items[ends[seat.block]] = key;
            search->pairs.items[ends[seat.block]++] = (Pair){lookup->window.query, seat.member};
        }
    }
    return TRAJDB_OK;
}

static size_t first_pair_of(const IndexSearch *search, size_t block) {
    return block == 0 ? 0 : search->block_ends.items[block - 1];
}

static bool tightens(const Job *job, bool sifts) {
    return sifts ? job->strategy.sifts_by_near_runs : !job->strategy.skips_tightening;
}

// Lowers the taken keys, by sifting or by tightening, in the blocks whose strategies have that step.
static Status tighten_taken(IndexSearch *search, bool sifts, Error *error) {
    Backend *backend = search->contest->backend;
    bool has_step = false;
    for (size_t block = 0; block < search->jobs.count; block++)
        has_step |= tightens(&search->jobs.items[block], sifts);
    if (!has_step)
        return TRAJDB_OK;
    TRY(list_pairs(search, SIZE_MAX, error));
    TRY(ARRAY_RESIZE(search->bounds, search->pairs.count, error));
    for (size_t block = 0; block < search->jobs.count; block++) {
        Job job = search->jobs.items[block];
        const size_t first = first_pair_of(search, block);
        const size_t end = search->block_ends.items[block];
        if (first == end || !tightens(&job, sifts))
            continue;
        *(sifts ? &search->steps.sifted : &search->steps.tightened) = true;
        job.strategy.tighten = sifts ? TIGHTEN_BY_NEAR_RUNS : job.strategy.tighten;
        TRY(backend->ops->tighten_listed(backend, &job, search->pairs.items + first, end - first,
                                         search->bounds.items + first, error));
        for (size_t i = first; i < end; i++) {
            RankKey *key = search->pair_keys.items[i];
            *key = MIN(*key, bound_key(search->bounds.items[i], key_trajectory(*key)));
        }
    }
    return TRAJDB_OK;
}

static Status refine_in_block(IndexSearch *search, size_t block, Error *error) {
    Contest *contest = search->contest;
    const Job *job = &search->jobs.items[block];
    const size_t first = first_pair_of(search, block);
    const size_t count = search->block_ends.items[block] - first;
    const Pair *pairs = search->pairs.items + first;
    if (count == 0)
        return TRAJDB_OK;
    if (2 * count >= search->pairs.count)
        search->steps.strategy = job->strategy;
    TRY(ARRAY_RESIZE(search->sums, count, error));
    TRY(contest->backend->ops->refine(contest->backend, job, pairs, count, search->sums.items, error));
    for (size_t i = 0; i < count; i++) {
        if (is_distance(job->measure) && search->sums.items[i].outcome == INFINITY)
            continue;
        const double score = exact_score(job, search->sums.items[i], &contest->batch->block,
                                         &contest->corpus->packed.blocks.items[block], pairs[i]);
        TRY(contest_offer(contest, pairs[i].query, *search->pair_keys.items[first + i], score, error));
    }
    return TRAJDB_OK;
}

// Refines the best of the taken keys first, so that the floors rise and the others may not need it.
static Status refine_taken(IndexSearch *search, Error *error) {
    Contest *contest = search->contest;
    for (size_t most = contest_k(contest), left = 1; left > 0; most = MIN(2 * most, search->round_keys)) {
        TRY(list_pairs(search, most, error));
        for (size_t block = 0; block < search->jobs.count; block++)
            TRY(refine_in_block(search, block, error));
        left = 0;
        for (size_t query = 0; query < query_count(search); query++) {
            Lookup *lookup = &search->lookups.items[query];
            for (size_t i = 0; i < lookup->listed; i++)
                if (key_grade(lookup->taken.items[i]) == 0)
                    TRY(contest_offer_worst(contest, query, lookup->taken.items[i], error));
            drop_first(&lookup->taken, lookup->listed);
            left += lookup->taken.count;
        }
        matches_shed(contest->matches, contest->backend->batch_results);
    }
    return TRAJDB_OK;
}

// ---- Rounds ----

static Status start(IndexSearch *search, Error *error) {
    Contest *contest = search->contest;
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
    search->steps = (StepsTaken){.strategy = search->scanning.strategy, .bound = BOUND_BY_SUMMARIES};
    search->point_pairs_left = 0;

    TRY(index_update(&contest->corpus->index, contest->corpus->set, error));
    TRY(u32s_fill(&search->least_bounds, contest->batch->block.stat.count, 0, error));
    while (search->lookups.count < query_count(search))
        TRY(ARRAY_PUSH(search->lookups, (Lookup){0}, error));
    for (uint32_t query = 0; query < query_count(search); query++) {
        search->lookups.items[query].window = contest_window(contest, query);
        search->lookups.items[query].waiting.count = search->lookups.items[query].seeds.count = 0;
    }
    return TRAJDB_OK;
}

// The first round takes a few seeds, unless the queries have floors already. The next walk finds every key
// above the floor, as far as memory allows. Each round then takes more of those keys than the last.
Status index_search_run(IndexSearch *search, Error *error) {
    Contest *contest = search->contest;
    const TopkRequest *request = contest->request;
    Backend *backend = contest->backend;
    TRY(start(search, error));
    const size_t k = contest_k(contest);
    const bool k_cuts = k < contest->corpus->partners.count;
    const Pace pace = choose_pace(backend->can, request->params, request->method.pruning);
    bool has_floor = topk_has_threshold(request) || contest_has_k_matches(contest);
    search->round_keys =
        topk_has_threshold(request) && !k_cuts ? FIRST_ROUND_WITH_THRESHOLD : k + pace.spare_seeds;
    for (;; search->round_keys *= pace.growth, has_floor |= k_cuts) {
        const size_t room = backend->batch_results * 2 / query_count(search) + 1;
        search->round_keys = MIN(search->round_keys, room);
        search->is_seeding = !has_floor && k_cuts;
        search->walk_keys = search->is_seeding ? search->round_keys : room;
        search->grades = search->walks = 0;
        TRY(chores_run(backend->pool, divide_up(query_count(search), TASK_QUERIES), take_keys, search,
                       error));
        bool has_keys = false;
        TRY(prepare_round(search, &has_keys, error));
        if (!has_keys || search->gives_up)
            return TRAJDB_OK;
        TRY(batch_send(contest->batch, false, error));
        if (has_floor)
            TRY(tighten_taken(search, true, error));
        if (has_floor || search->round_keys > k)
            TRY(tighten_taken(search, false, error));
        TRY(refine_taken(search, error));
        TRY(monitor_poll(backend->monitor, error));
    }
}

void index_search_free(IndexSearch *search) {
    for (size_t i = 0; i < search->lookups.count; i++) {
        ARRAY_FREE(search->lookups.items[i].seeds);
        ARRAY_FREE(search->lookups.items[i].waiting);
        ARRAY_FREE(search->lookups.items[i].taken);
    }
    ARRAY_FREE(search->lookups);
    ARRAY_FREE(search->least_bounds);
    ARRAY_FREE(search->jobs);
    ARRAY_FREE(search->block_ends);
    ARRAY_FREE(search->pairs);
    ARRAY_FREE(search->pair_keys);
    ARRAY_FREE(search->bounds);
    ARRAY_FREE(search->sums);
}
