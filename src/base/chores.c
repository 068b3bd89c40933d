#include "base/chores.h"

static void keep_if_first(Chores *chores, const Error *failure) {
    if (!atomic_exchange(&chores->has_failed, true))
        chores->failure = *failure;
}

static void run_pieces(void *context, size_t first, size_t end, unsigned worker) {
    Chores *chores = context;
    Error error;
    for (size_t piece = first; piece < end && !atomic_load(&chores->has_failed); piece++)
        if (chores->task(chores->context, piece, worker, &error) != TRAJDB_OK)
            keep_if_first(chores, &error);
}

void chores_start(Chores *chores, Pool *pool, size_t count, ChoreTask task, void *context) {
    *chores = (Chores){.pool = pool, .task = task, .context = context};
    pool_start(pool, count, 1, run_pieces, chores);
}

Status chores_finish(Chores *chores, Status status, Error *error) {
    if (status != TRAJDB_OK)
        keep_if_first(chores, error);
    if (pool_finish(chores->pool, error) != TRAJDB_OK)
        keep_if_first(chores, error);
    return error_pass_on(&chores->failure, error);
}

Status chores_run(Pool *pool, size_t count, ChoreTask task, void *context, Error *error) {
    Chores chores = {.pool = pool, .task = task, .context = context};
    if (!pool)
        run_pieces(&chores, 0, count, 0);
    else if (pool_run(pool, count, 1, run_pieces, &chores, error) != TRAJDB_OK)
        keep_if_first(&chores, error);
    return error_pass_on(&chores.failure, error);
}
