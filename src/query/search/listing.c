#include "query/search/listing.h"

#include "base/chores.h"

enum { PIECE_QUERIES = 16 };

static size_t end_of_piece(const Listing *listing, size_t piece) {
    return MIN((piece + 1) * PIECE_QUERIES, contest_queries(listing->contest));
}

static uint64_t *end_of(const Listing *listing, size_t block, size_t piece) {
    return &listing->ends.items[1 + block * listing->pieces + piece];
}

// The first pair of a block or of its piece. The block after the last starts at the end of the list.
static size_t start_of(const Listing *listing, size_t block, size_t piece) {
    return end_of(listing, block, piece)[-1];
}

// The most pairs that the back end takes at once.
static size_t slice_pairs(const Listing *listing) {
    return 2 * listing->contest->backend->batch_results;
}

static Seat seat_of(const Listing *listing, RankKey key) {
    return packed_seat(&listing->contest->corpus->packed, key_trajectory(key));
}

static Status count_pairs(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Listing *listing = context;
    for (size_t query = piece * PIECE_QUERIES; query < end_of_piece(listing, piece); query++) {
        Taken *taken = &listing->taken.items[query];
        if (taken->keys.count > 0) {
            const RankKey floor = contest_floor(listing->contest, query);
            listing->least_bounds.items[query] = least_bound_above(floor);
            keys_drop_at_or_below(&taken->keys, floor);
        }
        taken->listed = keys_take_best(&taken->keys, listing->most_listed);
        // Neighbouring pieces have neighbouring counts, so a count is written only where the block changes.
        uint32_t block = 0;
        uint64_t count = 0;
        for (size_t i = 0; i < taken->listed.count; i++) {
            if (key_grade(taken->listed.items[i]) == 0)
                continue;
            const uint32_t own = seat_of(listing, taken->listed.items[i]).block;
            if (own != block && count > 0)
                *end_of(listing, block, piece) += count;
            count = own == block ? count + 1 : 1;
            block = own;
        }
        if (count > 0)
            *end_of(listing, block, piece) += count;
    }
    return TRAJDB_OK;
}

static Status place_pairs(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    const Listing *listing = context;
    uint64_t *next = NULL;
    TRY(ALLOCATE(next, listing->jobs.count, error));
    for (size_t block = 0; block < listing->jobs.count; block++)
        next[block] = start_of(listing, block, piece);
    for (size_t query = piece * PIECE_QUERIES; query < end_of_piece(listing, piece); query++) {
        const Taken *taken = &listing->taken.items[query];
        for (size_t i = 0; i < taken->listed.count; i++) {
            if (key_grade(taken->listed.items[i]) == 0)
                continue;
            const Seat seat = seat_of(listing, taken->listed.items[i]);
            listing->pair_keys.items[next[seat.block]] = &taken->listed.items[i];
            listing->pairs.items[next[seat.block]++] = (Pair){(uint32_t)query, seat.member};
        }
    }
    free(next);
    return TRAJDB_OK;
}

static Status for_each_piece(Listing *listing, ChoreTask task, Error *error) {
    return chores_run(listing->contest->backend->pool, listing->pieces, task, listing, error);
}

// Lists the pairs of each query's best `most` keys above its floor. A key with the grade 0 needs no pair.
static Status list_pairs(Listing *listing, size_t most, Error *error) {
    listing->most_listed = most;
    listing->pieces = divide_up(contest_queries(listing->contest), PIECE_QUERIES);
    U64s *ends = &listing->ends;
    TRY(ARRAY_RESIZE(*ends, 1 + listing->jobs.count * listing->pieces, error));
    memset(ends->items, 0, ends->count * sizeof *ends->items);
    TRY(for_each_piece(listing, count_pairs, error));
    for (size_t i = 1; i < ends->count; i++)
        ends->items[i] += ends->items[i - 1];
    TRY(ARRAY_RESIZE(listing->pairs, ends->items[ends->count - 1], error));
    TRY(ARRAY_RESIZE(listing->pair_keys, listing->pairs.count, error));
    return for_each_piece(listing, place_pairs, error);
}

// ---- Sifting and tightening ----

static bool has_step(const Listing *listing, size_t block) {
    const Strategy *strategy = &listing->jobs.items[block].strategy;
    return listing->is_sifting ? strategy->sifts_by_near_runs : !strategy->skips_tightening;
}

static Status lower_keys(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker, (void)error;
    const Listing *listing = context;
    for (size_t block = 0; block < listing->jobs.count; block++) {
        if (!has_step(listing, block))
            continue;
        for (size_t i = start_of(listing, block, piece); i < *end_of(listing, block, piece); i++) {
            RankKey *key = listing->pair_keys.items[i];
            *key = MIN(*key, bound_key(listing->bounds.items[i], key_trajectory(*key)));
        }
    }
    // All keys were listed, and all are still to be refined.
    for (size_t query = piece * PIECE_QUERIES; query < end_of_piece(listing, piece); query++)
        listing->taken.items[query].keys = listing->taken.items[query].listed;
    return TRAJDB_OK;
}

// Lowers the keys in the blocks whose strategies have the step.
static Status tighten(Listing *listing, bool is_sifting, Error *error) {
    Backend *backend = listing->contest->backend;
    listing->is_sifting = is_sifting;
    bool is_wanted = false;
    for (size_t block = 0; block < listing->jobs.count; block++)
        is_wanted |= has_step(listing, block);
    if (!is_wanted)
        return TRAJDB_OK;
    TRY(list_pairs(listing, SIZE_MAX, error));
    TRY(ARRAY_RESIZE(listing->bounds, listing->pairs.count, error));
    for (size_t block = 0; block < listing->jobs.count; block++) {
        Job job = listing->jobs.items[block];
        const size_t end = start_of(listing, block + 1, 0);
        job.strategy.tighten = is_sifting ? TIGHTEN_BY_NEAR_RUNS : job.strategy.tighten;
        for (size_t first = start_of(listing, block, 0); first < end && has_step(listing, block);
             first += slice_pairs(listing)) {
            *(is_sifting ? &listing->steps.sifted : &listing->steps.tightened) = true;
            TRY(backend->ops->tighten_listed(backend, &job, listing->pairs.items + first,
                                             MIN(end - first, slice_pairs(listing)),
                                             listing->bounds.items + first, error));
        }
    }
    return for_each_piece(listing, lower_keys, error);
}

// ---- Refining ----

static Status offer_scores(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    Listing *listing = context;
    Contest *contest = listing->contest;
    const Block *queries = &contest->batch->block;
    uint64_t point_pairs = 0;
    for (size_t block = 0; block < listing->jobs.count; block++) {
        const Job *job = &listing->jobs.items[block];
        const Block *members = &contest->corpus->packed.blocks.items[block];
        for (size_t i = start_of(listing, block, piece); i < *end_of(listing, block, piece); i++) {
            const Pair pair = listing->pairs.items[i];
            if (is_distance(job->measure) && listing->sums.items[i].outcome == INFINITY)
                continue;
            const double score = exact_score(job, listing->sums.items[i], queries, members, pair);
            point_pairs +=
                (uint64_t)queries->stat.point_count[pair.query] * members->stat.point_count[pair.member];
            TRY(contest_offer(contest, pair.query, *listing->pair_keys.items[i], score, error));
        }
    }
    for (size_t query = piece * PIECE_QUERIES; query < end_of_piece(listing, piece); query++) {
        const Taken *taken = &listing->taken.items[query];
        for (size_t i = 0; i < taken->listed.count; i++)
            if (key_grade(taken->listed.items[i]) == 0)
                TRY(contest_offer_worst(contest, query, taken->listed.items[i], error));
    }
    atomic_fetch_add(&listing->point_pairs_refined, point_pairs);
    return TRAJDB_OK;
}

static Status refine_best(Listing *listing, size_t most, Error *error) {
    Backend *backend = listing->contest->backend;
    TRY(list_pairs(listing, most, error));
    TRY(ARRAY_RESIZE(listing->sums, listing->pairs.count, error));
    for (size_t block = 0; block < listing->jobs.count; block++) {
        const size_t start = start_of(listing, block, 0);
        const size_t end = start_of(listing, block + 1, 0);
        if (end > start && 2 * (end - start) >= listing->pairs.count)
            listing->steps.strategy = listing->jobs.items[block].strategy;
        for (size_t first = start; first < end; first += slice_pairs(listing))
            TRY(backend->ops->refine(backend, &listing->jobs.items[block], listing->pairs.items + first,
                                     MIN(end - first, slice_pairs(listing)), listing->sums.items + first,
                                     error));
    }
    TRY(for_each_piece(listing, offer_scores, error));
    matches_shed(listing->contest->matches, backend->batch_results);
    return TRAJDB_OK;
}

static size_t most_keys_left(const Listing *listing) {
    size_t most = 0;
    for (size_t query = 0; query < contest_queries(listing->contest); query++)
        most = MAX(most, listing->taken.items[query].keys.count);
    return most;
}

Status listing_start(Listing *listing, Error *error) {
    TRY(ARRAY_RESIZE(listing->taken, contest_queries(listing->contest), error));
    memset(listing->taken.items, 0, listing->taken.count * sizeof *listing->taken.items);
    return u32s_fill(&listing->least_bounds, listing->contest->batch->block.stat.count, 0, error);
}

static Status make_jobs(Listing *listing, Error *error) {
    Contest *contest = listing->contest;
    TRY(batch_send(contest->batch, false, error));
    TRY(ARRAY_RESIZE(listing->jobs, contest->corpus->packed.blocks.count, error));
    for (size_t block = 0; block < listing->jobs.count; block++) {
        listing->jobs.items[block] = contest_job(contest, block);
        listing->jobs.items[block].least_bounds = listing->least_bounds.items;
    }
    return TRAJDB_OK;
}

// The best keys go first, so that the floors rise and the others may not need refining.
static Status refine_all(Listing *listing, size_t first_keys, Error *error) {
    for (size_t most = first_keys; most_keys_left(listing) > 0; most = MIN(2 * most, most_keys_left(listing)))
        TRY(refine_best(listing, most, error));
    return TRAJDB_OK;
}

static Status take_steps(Listing *listing, bool sifts, bool tightens, Error *error) {
    if (sifts)
        TRY(tighten(listing, true, error));
    if (tightens)
        TRY(tighten(listing, false, error));
    return refine_all(listing, contest_k(listing->contest), error);
}

// Moves the keys of one block out of `later`. A key with the grade 0 may have no seat, and goes with any
// block.
static void take_block(const Listing *listing, Taken *taken, size_t block) {
    RankKey *keys = taken->later.items;
    size_t count = 0;
    for (size_t i = 0; i < taken->later.count; i++) {
        if (key_grade(keys[i]) == 0 || seat_of(listing, keys[i]).block == block) {
            SWAP(keys[count], keys[i]);
            count++;
        }
    }
    taken->keys = (KeySpan){keys, count};
    taken->later = count > 0 ? (KeySpan){keys + count, taken->later.count - count} : taken->later;
}

Status listing_run(Listing *listing, bool sifts, bool tightens, Error *error) {
    TRY(make_jobs(listing, error));
    if (!listing->contest->backend->streams_blocks || listing->jobs.count <= 1)
        return take_steps(listing, sifts, tightens, error);
    for (size_t query = 0; query < contest_queries(listing->contest); query++)
        listing->taken.items[query].later = listing->taken.items[query].keys;
    for (size_t block = 0; block < listing->jobs.count; block++) {
        for (size_t query = 0; query < contest_queries(listing->contest); query++)
            take_block(listing, &listing->taken.items[query], block);
        TRY(take_steps(listing, sifts, tightens, error));
    }
    return TRAJDB_OK;
}

Status listing_refine(Listing *listing, size_t first_keys, Error *error) {
    TRY(make_jobs(listing, error));
    return refine_all(listing, first_keys, error);
}

void listing_free(Listing *listing) {
    ARRAY_FREE(listing->taken);
    ARRAY_FREE(listing->least_bounds);
    ARRAY_FREE(listing->jobs);
    ARRAY_FREE(listing->ends);
    ARRAY_FREE(listing->pairs);
    ARRAY_FREE(listing->pair_keys);
    ARRAY_FREE(listing->bounds);
    ARRAY_FREE(listing->sums);
}
