// Sets up the kernels that take one whole pair after another, and spreads them over the threads.
#include "cpu/cpu.h"

// The pairs of points that one task has, roughly.
enum { TASK_POINT_PAIRS = 1 << 20 };

Status work_on_pairs(Cpu *cpu, PoolTask kernel, PairWork work, size_t count, Error *error) {
    const Block *block = work.block = &cpu->blocks[work.job->block];
    const Block *queries = work.queries = cpu->queries;
    work.pool = cpu->base.pool;
    const size_t columns = most_columns(work.job->measure->recurrence, queries->longest, block->longest);
    const size_t for_cells = 4 * (columns + 2 * (size_t)MOST_LANES);
    const size_t for_runs = ball_doubles(block->longest) + ball_doubles(queries->longest) +
                            run_slots_for(block->longest) + run_slots_for(queries->longest);
    work.scratch_doubles = round_up(for_cells + for_runs + 2, 8);
    const size_t workers = pool_threads(work.pool);
    TRY(scratch_reserve(&cpu->columns, workers * work.scratch_doubles * sizeof(double), error));
    work.scratch = cpu->columns.memory;
    const size_t usual_point_pairs =
        (size_t)(block->slot_count / block->stat.count) * (queries->slot_count / queries->stat.count);
    const size_t grain = MIN(TASK_POINT_PAIRS / usual_point_pairs, count / (8 * workers)) + 1;
    return pool_run(work.pool, count, grain, kernel, &work, error);
}
