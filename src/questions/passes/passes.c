#include "questions/passes/passes.h"

#include "base/chores.h"

enum { BATCH_ROUTES = 64, TASK_TRACKS = 64, TASK_POINTS = 1 << 14, FETCHED_POINTS = 128 };

// A query of the batch in hand.
typedef struct Asked {
    Route routes[2]; // one for each direction that is asked for
    Vicinity vicinity;
    U32s candidates; // ascending
} Asked;

// Some candidates of one query.
typedef struct Task {
    size_t asked, first, end;
    Passes found;
} Task;

typedef struct Passing {
    Inquiry *inquiry;
    const PassRequest *request;
    Follower *followers;       // one for each thread
    size_t first_query, count; // of the batch
    Asked asked[BATCH_ROUTES];
    unsigned shares; // of the index, for each query of the batch
    U32s shared_candidates[BATCH_ROUTES];
    ARRAY(Task) tasks;
    Passes gathered;
} Passing;

static size_t directions_in(const PassRequest *request) {
    return request->direction == DIRECTION_EITHER ? 2 : 1;
}

// A track that passes comes near to every point of the route. The ends and a few points between rule out
// most.
static Vicinity vicinity_of(const Route *route, double chord) {
    Vicinity vicinity = {{{route->first, route->first}}, 1, chord, no_time_span()};
    const size_t arcs = route->arcs.count;
    const size_t more = MIN(arcs, MOST_TARGETS - 1);
    for (size_t i = more; i > 0; i--) {
        const Vector3 point = route->arcs.items[arcs * i / more - 1].arc.to;
        vicinity.targets[vicinity.target_count++] = (Box){point, point};
    }
    return vicinity;
}

static Status prepare_query(void *context, size_t number, unsigned worker, Error *error) {
    Passing *passing = context;
    const Inquiry *inquiry = passing->inquiry;
    const Direction direction = passing->request->direction;
    const uint32_t query = inquiry->queries->items[passing->first_query + number];
    Follower *follower = &passing->followers[worker];
    Asked *asked = &passing->asked[number];
    TRY(locate_track(&follower->points, inquiry->kernels, inquiry->query_set, query, error));
    for (size_t i = 0; i < directions_in(passing->request); i++)
        TRY(route_make(&asked->routes[i], &follower->points,
                       direction == DIRECTION_EITHER ? (Direction)i : direction, error));
    asked->vicinity = vicinity_of(&asked->routes[0], follower->radius.chord);
    return TRAJDB_OK;
}

static Status find_candidates(void *context, size_t task, unsigned worker, Error *error) {
    (void)worker;
    Passing *passing = context;
    const size_t number = task / passing->shares;
    U32s found =
        passing->shared_candidates[task]; // a copy, since the neighbours in the array belong to other threads
    found.count = 0;
    const Status status = inquiry_find_candidates(
        passing->inquiry, passing->inquiry->queries->items[passing->first_query + number],
        &passing->asked[number].vicinity, (IndexShare){(unsigned)(task % passing->shares), passing->shares},
        &found, error);
    passing->shared_candidates[task] = found;
    return status;
}

static Status gather_candidates(void *context, size_t number, unsigned worker, Error *error) {
    (void)worker;
    Passing *passing = context;
    U32s *candidates = &passing->asked[number].candidates;
    candidates->count = 0;
    for (size_t share = 0; share < passing->shares; share++)
        TRY(ARRAY_APPEND(*candidates, passing->shared_candidates[number * passing->shares + share], error));
    u32s_sort_unique(candidates);
    return TRAJDB_OK;
}

static Status prepare_batch(Passing *passing, size_t batch, Error *error) {
    Pool *pool = passing->inquiry->pool;
    passing->first_query = batch * BATCH_ROUTES;
    passing->count = MIN(passing->inquiry->queries->count - passing->first_query, BATCH_ROUTES);
    passing->shares = (unsigned)MAX(MIN(4 * pool_threads(pool), BATCH_ROUTES) / passing->count, 1);
    TRY(chores_run(pool, passing->count, prepare_query, passing, error));
    TRY(chores_run(pool, passing->count * passing->shares, find_candidates, passing, error));
    return chores_run(pool, passing->count, gather_candidates, passing, error);
}

static void drop_tasks(Passing *passing) {
    for (size_t i = 0; i < passing->tasks.count; i++)
        ARRAY_FREE(passing->tasks.items[i].found);
    passing->tasks.count = 0;
}

static Status plan_tasks(Passing *passing, Error *error) {
    Inquiry *inquiry = passing->inquiry;
    drop_tasks(passing);
    for (size_t number = 0; number < passing->count; number++) {
        const U32s *candidates = &passing->asked[number].candidates;
        const uint32_t query = inquiry->queries->items[passing->first_query + number];
        for (size_t first = 0, end = 0; first < candidates->count; first = end) {
            uint64_t points = 0;
            while (end < MIN(candidates->count, first + TASK_TRACKS) && points < TASK_POINTS)
                points += inquiry->corpus->set->tracks.items[candidates->items[end++]].point_count;
            inquiry->point_pairs_scored += points * inquiry->query_set->tracks.items[query].point_count *
                                           directions_in(passing->request);
            TRY(ARRAY_PUSH(passing->tasks, ((Task){number, first, end, {0}}), error));
        }
    }
    return TRAJDB_OK;
}

static int compare_stretches(const Pass *a, const Pass *b) {
    const int by_enter = compare_spots(a->enter, b->enter);
    return by_enter != 0 ? by_enter : compare_spots(a->exit, b->exit);
}

static int compare_passes(const void *left, const void *right) {
    const Pass *a = left;
    const Pass *b = right;
    const int by_stretch = compare_stretches(a, b);
    return by_stretch != 0 ? by_stretch : (int)a->direction - (int)b->direction;
}

// Orders one track's passes, from `first` on. A stretch that passes in both directions keeps DIRECTION_SAME.
static void put_in_order(Passes *passes, size_t first) {
    if (passes->count - first < 2)
        return;
    Pass *items = passes->items;
    qsort(items + first, passes->count - first, sizeof *items, compare_passes);
    size_t kept = first + 1;
    for (size_t i = kept; i < passes->count; i++)
        if (items[i].direction == items[kept - 1].direction ||
            compare_stretches(&items[i], &items[kept - 1]) != 0)
            items[kept++] = items[i];
    passes->count = kept;
}

// Also fetches the first of those points, which are far apart in memory from one track to the next.
static PointRange points_to_follow(const Inquiry *inquiry, const Asked *asked, uint32_t track) {
    const TrackSet *set = inquiry->corpus->set;
    const PointRange range = inquiry->no_prune
                                 ? (PointRange){0, set->tracks.items[track].point_count}
                                 : points_in_vicinity(track_summary(set, track), &asked->vicinity);
    const uint32_t *places = set->point_place.items + set->tracks.items[track].first_point;
    for (size_t point = range.first; point < MIN(range.end, range.first + FETCHED_POINTS); point += 16)
        __builtin_prefetch(places + point);
    return range;
}

static void fetch_positions(const TrackSet *set, uint32_t track, PointRange range) {
    const uint32_t *places = set->point_place.items + set->tracks.items[track].first_point;
    for (size_t point = range.first; point < MIN(range.end, range.first + FETCHED_POINTS); point += 8) {
        __builtin_prefetch(set->places.lat.items + places[point]);
        __builtin_prefetch(set->places.lon.items + places[point]);
    }
}

static Status run_task(void *context, size_t number, unsigned worker, Error *error) {
    Passing *passing = context;
    Task *task = &passing->tasks.items[number];
    const Asked *asked = &passing->asked[task->asked];
    const TrackSet *set = passing->inquiry->corpus->set;
    Follower *follower = &passing->followers[worker];
    const uint32_t *tracks = asked->candidates.items + task->first;
    const size_t count = task->end - task->first;
    PointRange ranges[TASK_TRACKS];
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(track_summary(set, tracks[i]));
    for (size_t i = 0; i < count; i++)
        ranges[i] = points_to_follow(passing->inquiry, asked, tracks[i]);
    for (size_t i = 0; i < count; i++) {
        const size_t before = task->found.count;
        if (i + 1 < count)
            fetch_positions(set, tracks[i + 1], ranges[i + 1]);
        TRY(follower_take(follower, set, tracks[i], ranges[i], error));
        for (size_t way = 0; way < directions_in(passing->request); way++)
            TRY(follower_follow(follower, &asked->routes[way], &task->found, error));
        put_in_order(&task->found, before);
    }
    return TRAJDB_OK;
}

static Status answer_batch(Passing *passing, Error *error) {
    Inquiry *inquiry = passing->inquiry;
    TRY(monitor_progress(inquiry->monitor, "following routes", passing->first_query, inquiry->queries->count,
                         error));
    TRY(plan_tasks(passing, error));
    TRY(chores_run(inquiry->pool, passing->tasks.count, run_task, passing, error));
    for (size_t number = 0, task = 0; number < passing->count; number++) {
        passing->gathered.count = 0;
        for (; task < passing->tasks.count && passing->tasks.items[task].asked == number; task++)
            TRY(ARRAY_APPEND(passing->gathered, passing->tasks.items[task].found, error));
        TRY(passing->request->sink(passing->request->context,
                                   inquiry->queries->items[passing->first_query + number],
                                   passing->gathered.items, passing->gathered.count, error));
    }
    return TRAJDB_OK;
}

// Every candidate is loaded before the first result. The batches go backwards, to leave the first in hand.
static Status load_candidates(Passing *passing, size_t batches, Error *error) {
    const Inquiry *inquiry = passing->inquiry;
    for (size_t batch = inquiry->is_loaded ? MIN(batches, 1) : batches; batch-- > 0;) {
        TRY(prepare_batch(passing, batch, error));
        for (size_t number = 0; number < passing->count; number++)
            TRY(inquiry->loader.supply(inquiry->loader.context, &passing->asked[number].candidates, error));
    }
    inquiry->loader.finish(inquiry->loader.context);
    return TRAJDB_OK;
}

static Status run(Passing *passing, Error *error) {
    const Inquiry *inquiry = passing->inquiry;
    TRY(ALLOCATE(passing->followers, pool_threads(inquiry->pool), error));
    for (unsigned worker = 0; worker < pool_threads(inquiry->pool); worker++)
        passing->followers[worker] = (Follower){.kernels = inquiry->kernels,
                                                .pool = inquiry->pool,
                                                .worker = worker,
                                                .radius = radius_of(passing->request->within_m),
                                                .max_gap_us = passing->request->max_gap_us};
    const size_t batches = divide_up(inquiry->queries->count, BATCH_ROUTES);
    TRY(load_candidates(passing, batches, error));
    for (size_t batch = 0; batch < batches; batch++) {
        if (batch > 0)
            TRY(prepare_batch(passing, batch, error));
        TRY(answer_batch(passing, error));
    }
    return TRAJDB_OK;
}

Status passes_run(Inquiry *inquiry, const PassRequest *request, Error *error) {
    const unsigned threads = pool_threads(inquiry->pool);
    Passing passing = {.inquiry = inquiry, .request = request};
    const Status status = run(&passing, error);
    for (unsigned worker = 0; passing.followers && worker < threads; worker++)
        follower_free(&passing.followers[worker]);
    free(passing.followers);
    for (Asked *asked = passing.asked; asked < passing.asked + BATCH_ROUTES; asked++) {
        ARRAY_FREE(asked->routes[0].arcs);
        ARRAY_FREE(asked->routes[1].arcs);
        ARRAY_FREE(asked->candidates);
        ARRAY_FREE(passing.shared_candidates[asked - passing.asked]);
    }
    drop_tasks(&passing);
    ARRAY_FREE(passing.tasks);
    ARRAY_FREE(passing.gathered);
    return status;
}
