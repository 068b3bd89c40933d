// Worker threads for the length of one library call, so that a process may fork between calls.
#pragma once

#include "base/monitor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Pool Pool;

// Does items [first, end). `worker` is below pool_threads(), and no two running tasks share one.
typedef void (*PoolTask)(void *context, size_t first, size_t end, unsigned worker);

// Up to `thread_cap` threads, the caller's included; 0 for one on each CPU that the process may use.
// `monitor` must outlive the pool.
Status pool_open(unsigned thread_cap, const Monitor *monitor, Pool **pool, Error *error);

// Accepts NULL.
void pool_close(Pool *pool);

unsigned pool_threads(const Pool *pool);

// For a task that can run long to call now and then. Once it is true, the task's results are not wanted.
bool pool_is_stopping(Pool *pool, unsigned worker);

// Runs `task` over [0, count) in pieces of `grain` and waits. Fails only if interrupted.
Status pool_run(Pool *pool, size_t count, size_t grain, PoolTask task, void *context, Error *error);

// The same, but the pieces are not begun in order: each thread starts on a stretch of its own. That is
// quicker for small items that stream through memory, since two threads seldom wait for the same fresh page.
Status pool_run_apart(Pool *pool, size_t count, size_t grain, PoolTask task, void *context, Error *error);

// pool_run in two halves, between which the caller is free. It then does whatever no other thread has taken.
void pool_start(Pool *pool, size_t count, size_t grain, PoolTask task, void *context);
Status pool_finish(Pool *pool, Error *error);

#ifdef __cplusplus
}
#endif
