// Sets up the work by place alone and spreads it over the threads.
#include "cpu/cpu.h"

static Status prepare(Cpu *cpu, SpaceScan *space, Error *error) {
    const Block *queries = space->scan.queries;
    // Kernels read whole vectors, which may run on into the spare slots.
    const size_t query_length = (size_t)queries->slot_count + SPARE_SLOTS;
    space->pool = cpu->base.pool;
    space->column_length = (size_t)space->scan.block->longest + SPARE_SLOTS;
    const size_t floats = 3 * (query_length + pool_threads(space->pool) * space->column_length);
    TRY(scratch_reserve(&cpu->offsets, floats * sizeof(float), error));
    float *memory = cpu->offsets.memory;
    space->queries = (Offsets){memory, memory + query_length, memory + 2 * query_length};
    space->scratch = memory + 3 * query_length;
    offsets_fill(space->queries, queries, 0, query_length, space->scan.block->centre);
    return TRAJDB_OK;
}

// So many items, each a typical member against `query_slots`, make about a million pairs of slots.
static size_t grain_for(const Block *block, size_t query_slots) {
    return (1 << 20) / (query_slots * (block->slot_count / block->stat.count)) + 1;
}

Status scan_by_place(Cpu *cpu, Scan scan, Error *error) {
    SpaceScan space = {.scan = scan};
    TRY(prepare(cpu, &space, error));
    space.query_parts =
        MIN(divide_up(pool_threads(space.pool), scan.block->stat.count), scan.queries->stat.count);
    return pool_run(space.pool, scan.block->stat.count * space.query_parts,
                    grain_for(scan.block, scan.queries->slot_count), cpu->kernels->scan_space, &space, error);
}

Status tighten_by_place(Cpu *cpu, Scan scan, const Pair *pairs, size_t count, Error *error) {
    SpaceScan space = {.scan = scan, .pairs = pairs};
    TRY(prepare(cpu, &space, error));
    return pool_run(space.pool, count,
                    grain_for(scan.block, scan.queries->slot_count / scan.queries->stat.count),
                    cpu->kernels->tighten_space, &space, error);
}
