#include "query/search/topk.h"

#include "query/search/block_search.h"

typedef struct Search {
    Packed *packed;
    const TopkRequest *request;
    size_t k;
    size_t fitting_queries; // whose results a batch is expected to have room for

    Batch batch;
    Matches matches;
    Matches opposite; // under DIRECTION_EITHER, until they are merged into `matches`
    BlockSearch in_block;
    U32s points_passed; // in a self-join, of each block: those of the tracks before the batch
    WorkReport *report;
} Search;

// The pairs of a point of the batch and a point of a partner in a block.
static uint64_t pairs_with_block(const Search *search, size_t number) {
    const StatInfoTable *queries = &search->batch.block.stat;
    const Partners partners = search->request->partners;
    uint64_t pairs = 0;
    uint64_t points_left =
        search->packed->blocks.items[number].point_count - search->points_passed.items[number];
    for (size_t query = 0; query < search->in_block.matches->queries.count; query++) {
        const uint64_t points = queries->point_count[query];
        const bool is_member =
            partners != PARTNERS_ALL && search->packed->block_of.items[queries->trajectory[query]] == number;
        const uint64_t partner_points = points_left - (is_member ? points : 0);
        pairs += points * partner_points;
        points_left = partners == PARTNERS_LATER ? partner_points : points_left;
    }
    return pairs;
}

static Status search_blocks(Search *search, Matches *matches, const Matches *rivals, Error *error) {
    search->in_block.matches = matches;
    search->in_block.rivals = rivals;
    for (size_t number = 0; number < search->packed->blocks.count; number++) {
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

// The best k in either direction are among the best k of each direction, so two searches and a merge find
// them.
static Status search_directions(Search *search, Error *error) {
    const Direction direction = search->request->params.direction;
    if (direction == DIRECTION_OPPOSITE)
        TRY(batch_reverse(&search->batch, error));
    TRY(matches_start(&search->matches, search->batch.count, search->k, error));
    TRY(search_blocks(search, &search->matches, NULL, error));
    if (direction != DIRECTION_EITHER)
        return TRAJDB_OK;
    TRY(batch_reverse(&search->batch, error));
    TRY(matches_start(&search->opposite, search->matches.queries.count, search->k, error));
    TRY(search_blocks(search, &search->opposite, &search->matches, error));
    return matches_merge(&search->matches, &search->opposite, error);
}

static void pass_track(Search *search, uint32_t track) {
    const Packed *packed = search->packed;
    if (search->request->partners == PARTNERS_LATER && packed_holds(packed, track))
        search->points_passed.items[packed->block_of.items[track]] +=
            packed->packer.set->tracks.items[track].point_count;
}

static Status search_next_batch(Search *search, Error *error) {
    Batch *batch = &search->batch;
    TRY(batch_next(batch, error));
    batch->most_queries = search->fitting_queries;
    TRY(search_directions(search, error));
    batch->count = search->matches.queries.count;
    batch->most_queries = search->fitting_queries =
        batch->backend->batch_results / MIN(2 * search->matches.total / batch->count + 1, search->k);
    for (size_t query = 0; query < batch->count; query++) {
        Best *best = &search->matches.queries.items[query].best;
        best_sort(best);
        TRY(search->request->sink(search->request->context, batch->first + query, best->matches, best->count,
                                  error));
        pass_track(search, batch->block.stat.trajectory[query]);
    }
    return TRAJDB_OK;
}

static Status search_batches(Search *search, Error *error) {
    const QueryList *queries = &search->request->queries;
    TRY(u32s_fill(&search->points_passed, search->packed->blocks.count, 0, error));
    // A self-join's queries are a range of the packed tracks.
    const bool is_self_join = search->request->partners == PARTNERS_LATER && queries->count > 0;
    for (uint32_t track = 0; is_self_join && track < queries->tracks[0]; track++)
        pass_track(search, track);
    while (batch_has_next(&search->batch))
        TRY(search_next_batch(search, error));
    return TRAJDB_OK;
}

Status topk_run(Packed *packed, Backend *backend, const TopkRequest *request, WorkReport *report,
                Error *error) {
    const size_t k = MAX(MIN(request->k, packed->track_count), 1);
    Search search = {.packed = packed,
                     .request = request,
                     .k = k,
                     .fitting_queries = backend->batch_results / (topk_has_threshold(request) ? 1 : k),
                     .batch = {.list = request->queries, .backend = backend},
                     .report = report};
    size_t first_batch = 0;
    search.in_block = (BlockSearch){.packed = packed,
                                    .backend = backend,
                                    .request = request,
                                    .batch = &search.batch,
                                    .allowance = allowance_for(packed, backend, request, &first_batch)};
    search.batch.most_queries = MIN(first_batch, search.fitting_queries);
    const Status status = search_batches(&search, error);
    batch_free(&search.batch);
    matches_free(&search.matches);
    matches_free(&search.opposite);
    ARRAY_FREE(search.points_passed);
    block_search_free(&search.in_block);
    return status;
}
