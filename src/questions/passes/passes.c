#include "questions/passes/passes.h"

#include "base/chores.h"

enum { BATCH_ROUTES = 64, TASK_POINTS = 1 << 14 };

// A query of the batch in hand.
typedef struct Asked {
    Route routes[2]; // one for each direction that is asked for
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
    const Vicinity vicinity = vicinity_of(&asked->routes[0], follower->radius.chord);
    asked->candidates.count = 0;
    TRY(inquiry_find_candidates(inquiry, query, &vicinity, &asked->candidates, error));
    u32s_sort_unique(&asked->candidates);
    return TRAJDB_OK;
}

static Status prepare_batch(Passing *passing, size_t batch, Error *error) {
    passing->first_query = batch * BATCH_ROUTES;
    passing->count = MIN(passing->inquiry->queries->count - passing->first_query, BATCH_ROUTES);
    return chores_run(passing->inquiry->pool, passing->count, prepare_query, passing, error);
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
            while (end < candidates->count && points < TASK_POINTS)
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

static Status run_task(void *context, size_t number, unsigned worker, Error *error) {
    Passing *passing = context;
    Task *task = &passing->tasks.items[number];
    const Asked *asked = &passing->asked[task->asked];
    Follower *follower = &passing->followers[worker];
    for (size_t i = task->first; i < task->end; i++) {
        const size_t before = task->found.count;
        TRY(follower_take(follower, passing->inquiry->corpus->set, asked->candidates.items[i], error));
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
    }
    drop_tasks(&passing);
    ARRAY_FREE(passing.tasks);
    ARRAY_FREE(passing.gathered);
    return status;
}
