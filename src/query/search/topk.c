#include "query/search/topk.h"

#include "query/search/block_search.h"
#include "query/search/cohorts.h"
#include "query/search/index_search.h"
#include "query/search/shortlist_search.h"

enum {
    // A batch for the index holds no bound for every pair, and so may be larger than a batch for the blocks.
    INDEX_QUERIES_PER_THREAD = 64,
    INDEX_QUERIES_ON_A_GPU = 1 << 14,
    // After the index has given up, so many batches go to the blocks before it is tried again.
    FIRST_REST = 4,
    LONGEST_REST = 256,
};

typedef struct Search {
    Contest contest;
    size_t k;
    size_t fitting_queries; // whose results a batch is expected to have room for
    bool index_applies;
    unsigned rest_left, rest_length;

    Batch batch;
    Matches matches;
    Matches opposite; // under DIRECTION_EITHER, until they are merged into `matches`
    IndexSearch by_index;
    BlockSearch in_block;
    bool blocks_are_ready;
    U64s points_passed; // in a self-join, of each block: those of the tracks before `tracks_passed`
    uint32_t tracks_passed;
    WorkReport *report;
} Search;

// ---- Through the blocks ----

// The points that a block has of the partners from the track `first` to the track `last`.
static uint64_t points_among(const Search *search, size_t number, uint32_t first, uint32_t last) {
    const Corpus *corpus = search->contest.corpus;
    uint64_t points = 0;
    for (uint32_t track = first; track <= last; track++)
        if (corpus_admits(corpus, track) && packed_seat(&corpus->packed, track).block == number)
            points += corpus->set->tracks.items[track].point_count;
    return points;
}

// The pairs of a point of the batch and a point of a partner in a block.
static uint64_t pairs_with_block(const Search *search, size_t number) {
    const StatInfoTable *queries = &search->batch.block.stat;
    const Partners partners = search->contest.request->partners;
    const uint64_t all_points =
        search->contest.corpus->packed.unmasked_points.items[number] - search->points_passed.items[number];
    uint64_t pairs = 0;
    uint64_t left_out = 0;
    for (size_t query = 0; query < contest_queries(&search->contest); query++) {
        const uint32_t track = queries->trajectory[query];
        if (partners == PARTNERS_OTHERS)
            left_out = points_among(search, number, track, track);
        if (partners == PARTNERS_LATER)
            left_out +=
                points_among(search, number, query == 0 ? track : queries->trajectory[query - 1] + 1, track);
        pairs += queries->point_count[query] * (all_points - left_out);
    }
    return pairs;
}

// A self-join's queries ascend.
static void pass_earlier_tracks(Search *search) {
    const Corpus *corpus = search->contest.corpus;
    const uint32_t first = search->batch.block.stat.trajectory[0];
    for (; search->contest.request->partners == PARTNERS_LATER && search->tracks_passed < first;
         search->tracks_passed++)
        if (corpus_admits(corpus, search->tracks_passed))
            search->points_passed.items[packed_seat(&corpus->packed, search->tracks_passed).block] +=
                corpus->set->tracks.items[search->tracks_passed].point_count;
}

static Status search_blocks(Search *search, Error *error) {
    pass_earlier_tracks(search);
    for (size_t number = 0; number < search->contest.corpus->packed.blocks.count; number++) {
        if (pairs_with_block(search, number) == 0)
            continue;
        BlockOutcome outcome;
        TRY(block_search_run(&search->in_block, number, &outcome, error));
        const uint64_t pairs = pairs_with_block(search, number); // of the queries that were not shed
        work_report_add(search->report, outcome.steps, pairs,
                        outcome.steps.scanned ? pairs : MIN(outcome.point_pairs_left, pairs));
    }
    return TRAJDB_OK;
}

// Lowers `*most_queries` if the first batch should be small.
static Status ready_blocks(Search *search, size_t *most_queries, Error *error) {
    Contest *contest = &search->contest;
    if (search->blocks_are_ready)
        return TRAJDB_OK;
    TRY(corpus_finish_supply(contest->corpus, true, error));
    const Packed *packed = &contest->corpus->packed;
    TRY(ALLOCATE(search->points_passed.items, packed->blocks.count, error));
    search->in_block.allowance = allowance_for(packed, contest->backend, contest->request, most_queries);
    search->blocks_are_ready = true;
    return TRAJDB_OK;
}

// ---- By the index ----

static Status search_index(Search *search, Error *error) {
    IndexSearch *by_index = &search->by_index;
    TRY(index_search_run(by_index, error));
    if (!by_index->gives_up)
        work_report_add(search->report, by_index->listing.steps,
                        search->batch.block.point_count * search->contest.corpus->partner_points,
                        by_index->point_pairs_left);
    return TRAJDB_OK;
}

// ---- Batches ----

static Status search_one_way(Search *search, bool by_index, Matches *matches, const Matches *rivals,
                             Error *error) {
    TRY(matches_start(matches, rivals ? rivals->queries.count : search->batch.count, search->k, error));
    search->contest.matches = matches;
    search->contest.rivals = rivals;
    return (by_index ? search_index : search_blocks)(search, error);
}

// The best k in either direction are among the best k of each direction, so two searches and a merge find
// them.
static Status search_directions(Search *search, bool by_index, Error *error) {
    const Direction direction = search->contest.request->params.direction;
    if (direction == DIRECTION_OPPOSITE)
        TRY(batch_reverse(&search->batch, error));
    TRY(search_one_way(search, by_index, &search->matches, NULL, error));
    if (direction != DIRECTION_EITHER || (by_index && search->by_index.gives_up))
        return TRAJDB_OK;
    TRY(batch_reverse(&search->batch, error));
    TRY(search_one_way(search, by_index, &search->opposite, &search->matches, error));
    return matches_merge(&search->matches, &search->opposite, error);
}

static size_t most_queries(const Search *search, bool by_index) {
    const Backend *backend = search->contest.backend;
    const size_t for_the_index = backend->can.uses_host_threads
                                     ? INDEX_QUERIES_PER_THREAD * (size_t)pool_threads(backend->pool)
                                     : INDEX_QUERIES_ON_A_GPU;
    const size_t most_swept =
        search->by_index.fitting_queries > 0 ? search->by_index.fitting_queries : SIZE_MAX;
    return MIN(search->fitting_queries, by_index ? MIN(for_the_index, most_swept) : backend->batch_queries);
}

static Status deliver(Search *search, Error *error) {
    const TopkRequest *request = search->contest.request;
    Batch *batch = &search->batch;
    batch->count = search->matches.queries.count;
    search->fitting_queries = batch->backend->batch_results /
                              MIN(2 * matches_total(&search->matches) / batch->count + 1, search->k);
    TRY(corpus_finish_supply(search->contest.corpus, batch_has_next(batch) || request->more_follow, error));
    for (size_t query = 0; query < batch->count; query++) {
        Best *best = &search->matches.queries.items[query].best;
        best_sort(best);
        TRY(request->sink(request->context, batch->first + query, best->matches, best->count, error));
    }
    return TRAJDB_OK;
}

static Status search_next_batch(Search *search, Error *error) {
    Batch *batch = &search->batch;
    const bool by_index = search->index_applies && search->rest_left == 0;
    search->rest_left -= search->rest_left > 0;
    size_t first_batch = SIZE_MAX;
    if (!by_index)
        TRY(ready_blocks(search, &first_batch, error));
    batch->most_queries = MIN(most_queries(search, by_index), first_batch);
    batch->may_be_hollow = by_index && corpus_is_supplied(search->contest.corpus);
    TRY(batch_next(batch, error));
    batch->most_queries = most_queries(search, by_index);
    TRY(search_directions(search, by_index, error));
    if (by_index && search->by_index.gives_up) {
        search->rest_left = search->rest_length = MIN(MAX(2 * search->rest_length, FIRST_REST), LONGEST_REST);
        batch->count = 0; // so that its queries come again
        return TRAJDB_OK;
    }
    return deliver(search, error);
}

static Status run_by_batches(Corpus *corpus, Backend *backend, const TopkRequest *request, WorkReport *report,
                             Error *error) {
    const size_t k = MAX(MIN(request->k, corpus->partners.count), 1);
    const Packer *packer = request->queries.packer;
    const bool needs_words =
        !index_applies(request->params, packer->searched_word_count > 0 && packer->longest_label > 0);
    Search search = {.contest = {corpus, backend, request, &search.batch, NULL, NULL},
                     .k = k,
                     .fitting_queries = backend->batch_results / (topk_has_threshold(request) ? 1 : k),
                     .index_applies = request->method.pruning != PRUNE_NEVER && corpus->partners.count > 0 &&
                                      !needs_words && !corpus->lacks_summaries,
                     .batch = {.list = request->queries,
                               .backend = backend,
                               .source = &corpus->packed,
                               .needs_words = needs_words},
                     .by_index.listing.contest = &search.contest,
                     .in_block.contest = &search.contest,
                     .report = report};
    Status status = TRAJDB_OK;
    while (status == TRAJDB_OK && batch_has_next(&search.batch))
        status = search_next_batch(&search, error);
    batch_free(&search.batch);
    matches_free(&search.matches);
    matches_free(&search.opposite);
    ARRAY_FREE(search.points_passed);
    index_search_free(&search.by_index);
    block_search_free(&search.in_block);
    return status;
}

Status topk_run(Corpus *corpus, Backend *backend, const TopkRequest *request, WorkReport *report,
                Error *error) {
    CohortPlanning planning = {0};
    Status status = cohorts_plan(&planning, corpus, backend, request, error);
    if (status == TRAJDB_OK)
        status = planning.plan.crossing_count > 0
                     ? shortlist_search_run(corpus, backend, request, &planning.plan, run_by_batches, report,
                                            error)
                     : run_by_batches(corpus, backend, request, report, error);
    cohorts_free(&planning);
    return status;
}
