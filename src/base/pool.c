#include "base/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "base/array.h"
#include "base/cpu_count.h"

// Runs follow each other within microseconds, and waking a sleeping thread takes far longer.
#define SPIN_MS 0.2
// How often the caller reports progress while it waits for the workers.
#define POLL_NS 50000000L

typedef struct Worker {
    Pool *pool;
    pthread_t thread;
} Worker;

// Consecutive items of a run, which are given out from the front. It has a cache line to itself.
typedef struct Share {
    _Alignas(64) atomic_size_t next;
    size_t end;
} Share;

struct Pool {
    const Monitor *monitor;
    unsigned threads;
    unsigned started; // workers besides the caller; they start at the first run that can use them
    Worker *workers;
    pthread_mutex_t lock;
    pthread_cond_t run_has_begun, helpers_have_left;
    atomic_size_t runs_begun;
    // A run does not wait for a worker that wakes too late to help. So a worker first counts itself among the
    // helpers, and then touches the run only if it is still open.
    atomic_size_t helpers;
    atomic_bool run_is_open, is_closing;

    PoolTask task;
    void *context;
    size_t grain, share_count;
    Share *shares; // room for one for each thread
    atomic_bool stopping;
    Error *error;
};

static void wake_all(Pool *pool, pthread_cond_t *signal) {
    pthread_mutex_lock(&pool->lock);
    pthread_mutex_unlock(&pool->lock); // whoever was about to wait is waiting now
    pthread_cond_broadcast(signal);
}

bool pool_is_stopping(Pool *pool, unsigned worker) {
    if (worker == 0 && !atomic_load(&pool->stopping) && monitor_poll(pool->monitor, pool->error) != TRAJDB_OK)
        atomic_store(&pool->stopping, true);
    return atomic_load(&pool->stopping);
}

static bool is_between(atomic_size_t *counter, size_t least, size_t most) {
    const size_t value = atomic_load(counter);
    return value >= least && value <= most;
}

// False if it gave up for now.
static bool wait_for(Pool *pool, pthread_cond_t *signal, atomic_size_t *counter, size_t least, size_t most) {
    if (is_between(counter, least, most))
        return true;
    const double spin_until = clock_ms() + SPIN_MS;
    while (clock_ms() < spin_until)
        if (is_between(counter, least, most))
            return true;
    struct timespec until = {0};
    (void)clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + POLL_NS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + POLL_NS) % 1000000000;
    pthread_mutex_lock(&pool->lock);
    while (!is_between(counter, least, most) && pthread_cond_timedwait(signal, &pool->lock, &until) == 0) {
    }
    pthread_mutex_unlock(&pool->lock);
    return is_between(counter, least, most);
}

// Takes pieces from the worker's own share, and then from the next shares.
static void run_pieces(Pool *pool, unsigned worker) {
    for (size_t turn = 0; turn < pool->share_count; turn++) {
        Share *share = &pool->shares[(worker + turn) % pool->share_count];
        for (size_t first = 0; (first = atomic_fetch_add(&share->next, pool->grain)) < share->end;) {
            if (pool_is_stopping(pool, worker))
                return;
            pool->task(pool->context, first, MIN(first + pool->grain, share->end), worker);
        }
    }
}

static void *serve(void *argument) {
    const Worker *worker = argument;
    Pool *pool = worker->pool;
    for (size_t runs_seen = 0;;) {
        while (!wait_for(pool, &pool->run_has_begun, &pool->runs_begun, runs_seen + 1, SIZE_MAX)) {
        }
        runs_seen = atomic_load(&pool->runs_begun);
        if (atomic_load(&pool->is_closing))
            return NULL;
        atomic_fetch_add(&pool->helpers, 1);
        if (atomic_load(&pool->run_is_open))
            run_pieces(pool, (unsigned)(worker - pool->workers) + 1);
        if (atomic_fetch_sub(&pool->helpers, 1) == 1)
            wake_all(pool, &pool->helpers_have_left);
    }
}

static void call_workers(Pool *pool) {
    atomic_fetch_add(&pool->runs_begun, 1);
    wake_all(pool, &pool->run_has_begun);
}

// Where the system refuses a thread, the work goes to those that it gave.
static void start_workers(Pool *pool) {
    while (pool->started + 1 < pool->threads) {
        Worker *worker = &pool->workers[pool->started];
        worker->pool = pool;
        if (pthread_create(&worker->thread, NULL, serve, worker) == 0)
            pool->started++;
        else
            pool->threads = pool->started + 1;
    }
}

Status pool_open(unsigned thread_cap, const Monitor *monitor, Pool **pool, Error *error) {
    const unsigned cpus = usable_cpus();
    Pool *opened = NULL;
    TRY(ALLOCATE(opened, 1, error));
    *opened = (Pool){.monitor = monitor,
                     .threads = thread_cap == 0 ? cpus : MIN(thread_cap, cpus),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .run_has_begun = PTHREAD_COND_INITIALIZER,
                     .helpers_have_left = PTHREAD_COND_INITIALIZER};
    Status status = ALLOCATE(opened->workers, opened->threads, error);
    if (status == TRAJDB_OK)
        status = memory_allocate_aligned((void *)&opened->shares, opened->threads * sizeof(Share), error);
    if (status == TRAJDB_OK)
        *pool = opened;
    else
        pool_close(opened);
    return status;
}

void pool_close(Pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->is_closing, true);
    call_workers(pool);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    free(pool->workers);
    free(pool->shares);
    free(pool);
}

unsigned pool_threads(const Pool *pool) {
    return pool->threads;
}

static void set_work(Pool *pool, size_t count, size_t grain, size_t share_count, PoolTask task,
                     void *context) {
    pool->task = task;
    pool->context = context;
    pool->grain = grain;
    pool->share_count = share_count;
    const size_t share_items = round_up(divide_up(count, share_count), grain);
    for (size_t i = 0; i < share_count; i++) {
        atomic_store(&pool->shares[i].next, i * share_items);
        pool->shares[i].end = MIN((i + 1) * share_items, count);
    }
    atomic_store(&pool->stopping, false);
}

static void open_run(Pool *pool) {
    start_workers(pool);
    atomic_store(&pool->run_is_open, true);
    call_workers(pool);
}

void pool_start(Pool *pool, size_t count, size_t grain, PoolTask task, void *context) {
    set_work(pool, count, grain, 1, task, context);
    open_run(pool);
}

Status pool_finish(Pool *pool, Error *error) {
    pool->error = error;
    run_pieces(pool, 0);
    atomic_store(&pool->run_is_open, false);
    while (!wait_for(pool, &pool->helpers_have_left, &pool->helpers, 0, 0))
        pool_is_stopping(pool, 0);
    return atomic_load(&pool->stopping) ? TRAJDB_INTERRUPTED : TRAJDB_OK;
}

static Status run_shares(Pool *pool, size_t count, size_t grain, size_t share_count, PoolTask task,
                         void *context, Error *error) {
    set_work(pool, count, grain, share_count, task, context);
    // For one piece, the run is never opened to the workers.
    if (count > grain)
        open_run(pool);
    return pool_finish(pool, error);
}

Status pool_run(Pool *pool, size_t count, size_t grain, PoolTask task, void *context, Error *error) {
    return run_shares(pool, count, grain, 1, task, context, error);
}

Status pool_run_apart(Pool *pool, size_t count, size_t grain, PoolTask task, void *context, Error *error) {
    return run_shares(pool, count, grain, pool->threads, task, context, error);
}
