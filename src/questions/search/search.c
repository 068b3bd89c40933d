// Like any search, it refines the tracks with the best keys first, in rounds, until no key is above the
// floor.
#include "questions/search/search.h"

#include "base/chores.h"
#include "query/arithmetic/window.h"
#include "questions/search/stop_bounds.h"
#include "questions/search/stop_matching.h"

enum { SPARE_KEYS = 54, GROWTH = 4, TASK_TRACKS = 32 };

typedef struct Searching {
    Inquiry *inquiry;
    const SearchRequest *request;
    StopMatcher *matchers; // one for each thread
    U64s keys;
    U32s tracks; // of the round in hand
    F64s scores;
    Best best;
} Searching;

static RankKey floor_of(const Searching *searching) {
    const Match by_threshold = floor_at(searching->request->least_score);
    const bool is_full = searching->best.count > 0 && searching->best.count == searching->best.capacity;
    return floor_key(&MEASURE_STS, is_full ? best_floor(&searching->best) : by_threshold);
}

static Status refine_tracks(void *context, size_t task, unsigned worker, Error *error) {
    const Searching *searching = context;
    for (size_t i = task * TASK_TRACKS; i < MIN((task + 1) * TASK_TRACKS, searching->tracks.count); i++)
        TRY(match_stops(&searching->matchers[worker], searching->tracks.items[i], &searching->scores.items[i],
                        NULL, error));
    return TRAJDB_OK;
}

static Status refine_round(Searching *searching, KeySpan keys, Error *error) {
    Inquiry *inquiry = searching->inquiry;
    TRY(ARRAY_RESIZE(searching->tracks, keys.count, error));
    TRY(ARRAY_RESIZE(searching->scores, keys.count, error));
    for (size_t i = 0; i < keys.count; i++)
        searching->tracks.items[i] = key_trajectory(keys.items[i]);
    if (!inquiry->is_loaded) {
        u32s_sort_unique(&searching->tracks);
        TRY(inquiry->loader.supply(inquiry->loader.context, &searching->tracks, error));
    }
    TRY(chores_run(inquiry->pool, divide_up(keys.count, TASK_TRACKS), refine_tracks, searching, error));
    for (size_t i = 0; i < keys.count; i++) {
        const Match match = {as_printed(searching->scores.items[i]), searching->tracks.items[i],
                             DIRECTION_SAME};
        inquiry->point_pairs_scored += searching->request->itinerary->stop_count *
                                       inquiry->corpus->set->tracks.items[match.track].point_count;
        if (match.merit >= searching->request->least_score)
            best_offer(&searching->best, match);
    }
    return TRAJDB_OK;
}

static Status find_best(Searching *searching, Error *error) {
    const Inquiry *inquiry = searching->inquiry;
    const SearchRequest *request = searching->request;
    TRY(bound_partners(inquiry, request->itinerary, request->lexicon, request->max_dist_m,
                       floor_of(searching), &searching->keys, error));
    KeySpan left = {searching->keys.items, searching->keys.count};
    searching->best.capacity = MIN(request->k, left.count);
    TRY(ALLOCATE(searching->best.matches, searching->best.capacity, error));
    for (size_t wanted = searching->best.capacity + SPARE_KEYS; left.count > 0; wanted *= GROWTH) {
        TRY(monitor_progress(inquiry->monitor, "searching", searching->keys.count - left.count,
                             searching->keys.count, error));
        TRY(refine_round(searching, keys_take_best(&left, wanted), error));
        keys_drop_at_or_below(&left, floor_of(searching));
    }
    return TRAJDB_OK;
}

static Status run(Searching *searching, Error *error) {
    const Inquiry *inquiry = searching->inquiry;
    const SearchRequest *request = searching->request;
    TRY(ALLOCATE(searching->matchers, pool_threads(inquiry->pool), error));
    for (unsigned worker = 0; worker < pool_threads(inquiry->pool); worker++)
        searching->matchers[worker] = (StopMatcher){.itinerary = request->itinerary,
                                                    .set = inquiry->corpus->set,
                                                    .kernels = inquiry->kernels,
                                                    .max_dist_m = request->max_dist_m,
                                                    .is_ordered = request->is_ordered};
    TRY(find_best(searching, error));
    inquiry->loader.finish(inquiry->loader.context);
    best_sort(&searching->best);
    for (size_t i = 0; i < searching->best.count; i++) {
        const Match match = searching->best.matches[i];
        int64_t taken[MOST_STOPS];
        double score = 0;
        TRY(match_stops(searching->matchers, match.track, &score, taken, error));
        TRY(request->sink(request->context, i + 1, match, taken, error));
    }
    return TRAJDB_OK;
}

Status search_run(Inquiry *inquiry, const SearchRequest *request, Error *error) {
    const unsigned threads = pool_threads(inquiry->pool);
    Searching searching = {.inquiry = inquiry, .request = request};
    const Status status = run(&searching, error);
    for (unsigned worker = 0; searching.matchers && worker < threads; worker++)
        located_free(&searching.matchers[worker].points);
    free(searching.matchers);
    ARRAY_FREE(searching.keys);
    ARRAY_FREE(searching.tracks);
    ARRAY_FREE(searching.scores);
    free(searching.best.matches);
    return status;
}
