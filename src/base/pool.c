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

struct Pool {
    const Monitor *monitor;
    unsigned threads;
    unsigned started; // workers besides the caller; they start at the first run that can use them
    Worker *workers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t runs_begun;
    atomic_size_t workers_done; // with the current run

    PoolTask task; // NULL tells the workers to leave
    void *context;
    size_t count, grain;
    atomic_size_t next;
    atomic_bool stopping;
    Error *error;
};

static void increment_and_wake(Pool *pool, atomic_size_t *counter) {
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(counter, 1);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

bool pool_is_stopping(Pool *pool, unsigned worker) {
    if (worker == 0 && !atomic_load(&pool->stopping) && monitor_poll(pool->monitor, pool->error) != TRAJDB_OK)
        atomic_store(&pool->stopping, true);
    return atomic_load(&pool->stopping);
}

// False if it gave up for now.
static bool wait_for(Pool *pool, atomic_size_t *counter, size_t value) {
    if (atomic_load(counter) == value)
        return true;
    const double spin_until = clock_ms() + SPIN_MS;
    while (clock_ms() < spin_until)
        if (atomic_load(counter) == value)
            return true;
    struct timespec until = {0};
    (void)clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + POLL_NS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + POLL_NS) % 1000000000;
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(counter) != value &&
           pthread_cond_timedwait(&pool->changed, &pool->lock, &until) == 0) {
    }
    pthread_mutex_unlock(&pool->lock);
    return atomic_load(counter) == value;
}

static bool run_piece(Pool *pool, unsigned worker) {
    const size_t first = atomic_fetch_add(&pool->next, pool->grain);
    if (first >= pool->count || pool_is_stopping(pool, worker))
        return false;
    pool->task(pool->context, first, MIN(first + pool->grain, pool->count), worker);
    return true;
}

static void *serve(void *argument) {
    const Worker *worker = argument;
    Pool *pool = worker->pool;
    for (size_t run = 1;; run++) {
        while (!wait_for(pool, &pool->runs_begun, run)) {
        }
        if (!pool->task)
            return NULL;
        while (run_piece(pool, (unsigned)(worker - pool->workers) + 1)) {
        }
        increment_and_wake(pool, &pool->workers_done);
    }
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
                     .changed = PTHREAD_COND_INITIALIZER};
    const Status status = ALLOCATE(opened->workers, opened->threads, error);
    if (status == TRAJDB_OK)
        *pool = opened;
    else
        free(opened);
    return status;
}

void pool_close(Pool *pool) {
    if (!pool)
        return;
    pool->task = NULL;
    increment_and_wake(pool, &pool->runs_begun);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    free(pool->workers);
    free(pool);
}

unsigned pool_threads(const Pool *pool) {
    return pool->threads;
}

static void set_work(Pool *pool, size_t count, size_t grain, PoolTask task, void *context) {
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->grain = grain;
    atomic_store(&pool->next, 0);
    atomic_store(&pool->stopping, false);
}

void pool_start(Pool *pool, size_t count, size_t grain, PoolTask task, void *context) {
    set_work(pool, count, grain, task, context);
    start_workers(pool);
    atomic_store(&pool->workers_done, 0);
    increment_and_wake(pool, &pool->runs_begun);
}

Status pool_finish(Pool *pool, Error *error) {
    pool->error = error;
    while (run_piece(pool, 0)) {
    }
    while (!wait_for(pool, &pool->workers_done, pool->started))
        pool_is_stopping(pool, 0);
    return atomic_load(&pool->stopping) ? TRAJDB_INTERRUPTED : TRAJDB_OK;
}

Status pool_run(Pool *pool, size_t count, size_t grain, PoolTask task, void *context, Error *error) {
    // For one piece, the workers are left as they are: done with the last run.
    (count > grain ? pool_start : set_work)(pool, count, grain, task, context);
    return pool_finish(pool, error);
}
