// Sets up the tables of distances and spreads them over the threads.
#include "cpu/cpu.h"

// The cells that one task fills, roughly.
enum { TASK_CELLS = 1 << 20 };

static Status fill_tables(Cpu *cpu, PoolTask task, CellTables tables, size_t count, Error *error) {
    const Block *block = tables.block = &cpu->blocks[tables.job->block];
    const Block *queries = tables.queries = cpu->queries;
    tables.pool = cpu->base.pool;
    tables.bounds = cpu->bounds.items;
    tables.least_bounds = cpu->least_bounds.items;
    tables.scratch_doubles =
        round_up(4 * ((size_t)MIN(block->longest, queries->longest) + 2 * (size_t)MOST_LANES), 8);
    const size_t workers = pool_threads(tables.pool);
    TRY(scratch_reserve(&cpu->columns, workers * tables.scratch_doubles * sizeof(double), error));
    tables.scratch = cpu->columns.memory;
    const size_t usual_cells =
        (size_t)(block->slot_count / block->stat.count) * (queries->slot_count / queries->stat.count);
    const size_t grain = MIN(TASK_CELLS / usual_cells, count / (8 * workers)) + 1;
    return pool_run(tables.pool, count, grain, task, &tables, error);
}

Status scan_distances(Cpu *cpu, const Job *job, Error *error) {
    return fill_tables(cpu, cpu->kernels->scan_distances, (CellTables){.job = job},
                       (size_t)cpu->queries->stat.count * cpu->blocks[job->block].stat.count, error);
}

Status tighten_distances(Cpu *cpu, const Job *job, Error *error) {
    return fill_tables(cpu, cpu->kernels->tighten_distances,
                       (CellTables){.job = job, .pairs = cpu->survivors.items}, cpu->survivors.count, error);
}

Status refine_distances(Cpu *cpu, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                        Error *error) {
    return fill_tables(cpu, cpu->kernels->refine_distances,
                       (CellTables){.job = job, .pairs = pairs, .sums = sums}, count, error);
}
