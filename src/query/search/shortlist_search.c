#include "query/search/shortlist_search.h"

#include "query/search/listing.h"

// Batches grow, since the first may raise the floor of a join for all the others.
enum { FIRST_BATCH_QUERIES = 256, MOST_BATCH_QUERIES = 1 << 14 };

typedef struct ShortlistSearch {
    Contest contest;
    SearchRunner by_batches;
    WorkReport *report;
    Shortlists lists;

    Batch batch;
    Matches matches;
    Listing listing;
    U32s unfinished, unfinished_tracks; // of the batch's queries
    size_t delivered;                   // of the batch's queries
} ShortlistSearch;

static uint32_t track_of(const ShortlistSearch *search, size_t query) {
    return search->batch.list.tracks[search->batch.first + query];
}

static Status refine_shortlists(ShortlistSearch *search, Error *error) {
    const Contest *contest = &search->contest;
    const uint64_t *starts = search->lists.starts.items;
    const size_t k = MIN(contest->request->k, contest->corpus->partners.count);
    TRY(matches_start(&search->matches, search->batch.count, k, error));
    TRY(listing_start(&search->listing, error));
    for (size_t query = 0; query < search->batch.count; query++) {
        const uint32_t track = track_of(search, query);
        search->listing.taken.items[query].keys =
            (KeySpan){search->lists.keys.items + starts[track], starts[track + 1] - starts[track]};
    }
    search->listing.steps =
        (StepsTaken){.strategy = contest_job(contest, 0).strategy, .bound = BOUND_BY_NEAREST};
    search->listing.point_pairs_refined = 0;
    TRY(listing_refine(&search->listing, k, error));
    work_report_add(search->report, search->listing.steps,
                    search->batch.block.point_count * contest->corpus->partner_points,
                    search->listing.point_pairs_refined);
    return TRAJDB_OK;
}

static Status deliver_until(ShortlistSearch *search, size_t end, Error *error) {
    const TopkRequest *request = search->contest.request;
    for (; search->delivered < end; search->delivered++) {
        Best *best = &search->matches.queries.items[search->delivered].best;
        best_sort(best);
        TRY(request->sink(request->context, search->batch.first + search->delivered, best->matches,
                          best->count, error));
    }
    return TRAJDB_OK;
}

static Status deliver_unfinished(void *context, size_t number, Match *matches, size_t count, Error *error) {
    ShortlistSearch *search = context;
    const TopkRequest *request = search->contest.request;
    TRY(deliver_until(search, search->unfinished.items[number], error));
    return request->sink(request->context, search->batch.first + search->delivered++, matches, count, error);
}

static Status finish_batch(ShortlistSearch *search, Error *error) {
    const Contest *contest = &search->contest;
    search->delivered = search->unfinished.count = search->unfinished_tracks.count = 0;
    for (uint32_t query = 0; query < search->batch.count; query++) {
        if (search->lists.ceilings.items[track_of(search, query)] <= contest_floor(contest, query))
            continue;
        TRY(ARRAY_PUSH(search->unfinished, query, error));
        TRY(ARRAY_PUSH(search->unfinished_tracks, track_of(search, query), error));
    }
    TopkRequest again = *contest->request;
    again.queries.tracks = search->unfinished_tracks.items;
    again.queries.count = search->unfinished_tracks.count;
    again.queries.is_part_of_more = true;
    again.sink = deliver_unfinished;
    again.context = search;
    TRY(search->by_batches(contest->corpus, contest->backend, &again, search->report, error));
    return deliver_until(search, search->batch.count, error);
}

static Status search_all(ShortlistSearch *search, const AllPairs *plan, Error *error) {
    Backend *backend = search->contest.backend;
    TRY(corpus_finish_supply(search->contest.corpus, true, error));
    TRY(monitor_progress(backend->monitor, "searching", 0, search->batch.list.count, error));
    TRY(backend->ops->make_shortlists(backend, plan, &search->lists, error));
    // A batch has room for all its keys to be matches, and so never sheds a query.
    const size_t most = MIN(backend->batch_results / plan->kept, MOST_BATCH_QUERIES);
    for (size_t size = FIRST_BATCH_QUERIES; batch_has_next(&search->batch); size = MIN(8 * size, most)) {
        search->batch.most_queries = MIN(size, most);
        TRY(batch_next(&search->batch, error));
        TRY(refine_shortlists(search, error));
        TRY(finish_batch(search, error));
    }
    return TRAJDB_OK;
}

Status shortlist_search_run(Corpus *corpus, Backend *backend, const TopkRequest *request,
                            const AllPairs *plan, SearchRunner by_batches, WorkReport *report, Error *error) {
    ShortlistSearch search = {.contest = {corpus, backend, request, &search.batch, &search.matches, NULL},
                              .by_batches = by_batches,
                              .report = report,
                              .batch = {.list = request->queries,
                                        .backend = backend,
                                        .source = &corpus->packed,
                                        .needs_words = request->params.alpha < 1},
                              .listing.contest = &search.contest};
    const Status status = search_all(&search, plan, error);
    ARRAY_FREE(search.lists.keys);
    ARRAY_FREE(search.lists.starts);
    ARRAY_FREE(search.lists.ceilings);
    batch_free(&search.batch);
    matches_free(&search.matches);
    listing_free(&search.listing);
    ARRAY_FREE(search.unfinished);
    ARRAY_FREE(search.unfinished_tracks);
    return status;
}
