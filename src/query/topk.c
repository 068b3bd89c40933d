#include "query/topk.h"

#include "query/block_search.h"

typedef struct Search {
    Packed *packed;
    const TopkRequest *request;
    size_t k;
    size_t fitting_queries; // whose results a batch is expected to have room for

    Batch batch;
    Matches matches;
    BlockSearch in_block;
    uint64_t points_before_batch; // in a self-join, of the packed tracks
    uint64_t pairs_scored;
} Search;

// The pairs of a point of the batch and a point of a partner in a block, which follows so many points.
static uint64_t pairs_with_block(const Search *search, size_t number, uint32_t first_track,
                                 uint64_t points_before) {
    const Packed *packed = search->packed;
    const Block *block = &packed->blocks.items[number];
    const StatInfoTable *queries = &search->batch.block.stat;
    const Partners partners = search->request->partners;
    uint64_t pairs = 0;
    uint64_t points_through_query = search->points_before_batch;
    for (size_t query = 0; query < search->matches.queries.count; query++) {
        const uint64_t points = queries->point_count[query];
        const uint32_t own = queries->trajectory[query];
        uint64_t left_out = 0;
        points_through_query += points;
        if (partners == PARTNERS_LATER && points_through_query > points_before)
            left_out = MIN(points_through_query - points_before, block->point_count);
        else if (partners == PARTNERS_OTHERS && own >= first_track &&
                 own < packed->block_ends.items[number] && packed_holds(packed, own))
            left_out = points;
        pairs += points * (block->point_count - left_out);
    }
    return pairs;
}

static Status search_blocks(Search *search, Error *error) {
    const bool only_later = search->request->partners == PARTNERS_LATER;
    uint32_t first_track = 0;
    uint64_t points_before = 0;
    for (size_t number = 0; number < search->packed->blocks.count; number++) {
        const Block *block = &search->packed->blocks.items[number];
        uint64_t pairs_left = 0;
        if (!only_later || search->packed->block_ends.items[number] > search->batch.block.stat.trajectory[0])
            TRY(block_search_run(&search->in_block, number, first_track, &pairs_left, error));
        search->pairs_scored += MIN(pairs_left, pairs_with_block(search, number, first_track, points_before));
        first_track = search->packed->block_ends.items[number];
        points_before += block->point_count;
    }
    return TRAJDB_OK;
}

static Status search_next_batch(Search *search, Error *error) {
    Batch *batch = &search->batch;
    TRY(batch_next(batch, error));
    batch->most_queries = search->fitting_queries;
    TRY(matches_start(&search->matches, batch->count, search->k, error));
    TRY(search_blocks(search, error));
    batch->count = search->matches.queries.count;
    batch->most_queries = search->fitting_queries =
        batch->backend->batch_results / MIN(2 * search->matches.total / batch->count + 1, search->k);
    for (size_t query = 0; query < batch->count; query++) {
        Best *best = &search->matches.queries.items[query].best;
        best_sort(best);
        TRY(search->request->sink(search->request->context, batch->first + query, best->matches, best->count,
                                  error));
        search->points_before_batch += batch->block.stat.point_count[query];
    }
    return TRAJDB_OK;
}

// A self-join's queries are a run of the packed tracks.
static uint64_t points_before_queries(const Packed *packed, const TopkRequest *request) {
    const bool is_self_join = request->partners == PARTNERS_LATER && request->queries.count > 0;
    uint64_t points = 0;
    for (uint32_t track = 0; is_self_join && track < request->queries.tracks[0]; track++)
        points += packed_holds(packed, track) ? packed->packer.set->tracks.items[track].point_count : 0;
    return points;
}

Status topk_run(Packed *packed, Backend *backend, const TopkRequest *request, uint64_t *pairs_scored,
                Error *error) {
    const size_t k = MAX(MIN(request->k, packed->track_count), 1);
    Search search = {.packed = packed,
                     .request = request,
                     .k = k,
                     .fitting_queries = backend->batch_results / (topk_has_threshold(request) ? 1 : k),
                     .batch = {.list = request->queries, .backend = backend},
                     .points_before_batch = points_before_queries(packed, request)};
    size_t first_batch = 0;
    search.in_block = (BlockSearch){.packed = packed,
                                    .backend = backend,
                                    .request = request,
                                    .batch = &search.batch,
                                    .matches = &search.matches,
                                    .plan = plan_search(packed, backend, request, &first_batch)};
    search.batch.most_queries = MIN(first_batch, search.fitting_queries);
    Status status = TRAJDB_OK;
    while (status == TRAJDB_OK && batch_has_next(&search.batch))
        status = search_next_batch(&search, error);
    if (pairs_scored)
        *pairs_scored = search.pairs_scored;
    batch_free(&search.batch);
    matches_free(&search.matches);
    block_search_free(&search.in_block);
    return status;
}
