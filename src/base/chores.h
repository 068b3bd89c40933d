// Work for a pool in pieces that can fail.
#pragma once

#include <stdatomic.h>

#include "base/pool.h"

typedef Status (*ChoreTask)(void *context, size_t piece, unsigned worker, Error *error);

typedef struct Chores {
    Pool *pool;
    ChoreTask task;
    void *context;
    atomic_bool has_failed;
    Error failure;
} Chores;

// As pool_start. After a failure, the pieces that have not begun are left out.
void chores_start(Chores *chores, Pool *pool, size_t count, ChoreTask task, void *context);

// As pool_run, so that a single piece wakes no other thread. Returns the first failure. If `pool` is NULL,
// the caller does all pieces in turn.
Status chores_run(Pool *pool, size_t count, ChoreTask task, void *context, Error *error);

// As pool_finish, but returns the first failure. `status` is that of what the caller did in the meantime.
Status chores_finish(Chores *chores, Status status, Error *error);
