// Sets up the CPU's scans and spreads them over the threads.
#include <string.h>

#include "cpu/cpu.h"

// Without words, a table pays once a place has this many slots on average.
enum { TABLE_FROM_REPEATS = 4 };

static void place_panel(TableScan *table, size_t first_slot) {
    const Block *queries = table->scan.queries;
    for (size_t lane = 0; lane < PANEL_LANES; lane++) {
        // A lane past the last query repeats the panel's first, and is not counted.
        const size_t at = lane * LANE_SLOTS;
        const bool is_spare = first_slot + at >= queries->slot_count;
        const size_t slot = is_spare ? first_slot : first_slot + at;
        const uint32_t owner = queries->lane_owner[slot / LANE_SLOTS];
        const size_t points_end = queries->stat.first_slot[owner] + queries->stat.point_count[owner];
        offsets_fill((Offsets){table->x + at, table->y + at, table->z + at}, queries, slot, LANE_SLOTS,
                     table->scan.block->centre);
        table->owner[lane] = owner;
        table->per_level[lane] = bound_per_level(queries->stat.point_count[owner]);
        for (size_t i = 0; i < LANE_SLOTS; i++)
            table->counted[at + i] = !is_spare && slot + i < points_end ? UINT16_MAX : 0;
    }
}

// Gives each word of the panel a row of its weights. With `on` false, takes the rows back.
static void index_words(Cpu *cpu, size_t first_slot, bool on) {
    const Block *queries = cpu->queries;
    float(*rows)[PANEL_SLOTS] = cpu->word_weights.memory;
    uint32_t row_count = 0;
    for (size_t slot = first_slot; slot < MIN(first_slot + PANEL_SLOTS, queries->slot_count); slot++) {
        const uint32_t vector = queries->place_vector[queries->slot_place[slot]];
        for (size_t term = queries->first_term[vector]; term < queries->first_term[vector + 1]; term++) {
            uint32_t *row = &cpu->word_row.items[queries->term_word[term]];
            if (!on) {
                *row = 0;
                continue;
            }
            if (*row == 0)
                memset(rows[ *row = ++row_count], 0, sizeof *rows);
            rows[*row][slot - first_slot] = (float)queries->term_weight[term];
        }
    }
}

static Status reserve_tables(Cpu *cpu, TableScan *table, Error *error) {
    const Block *block = table->scan.block;
    const size_t nearest_bytes = (size_t)block->place_count * BATCH_QUERIES * sizeof *table->nearest;
    const size_t row_bytes = PANEL_SLOTS * sizeof *table->word_weights;
    TRY(scratch_reserve(&cpu->levels, (size_t)block->place_count * PANEL_SLOTS * sizeof *table->levels,
                        error));
    TRY(scratch_reserve(&cpu->nearest, nearest_bytes, error));
    TRY(scratch_reserve(&cpu->word_weights,
                        (1 + (size_t)PANEL_SLOTS * cpu->queries->longest_vector) * row_bytes, error));
    if (cpu->word_row.count < block->word_count)
        TRY(u32s_fill(&cpu->word_row, block->word_count, 0, error));
    table->levels = cpu->levels.memory;
    table->nearest = memset(cpu->nearest.memory, 0, nearest_bytes);
    table->word_weights = memset(cpu->word_weights.memory, 0, row_bytes);
    table->word_row = cpu->word_row.items;
    return TRAJDB_OK;
}

static Status scan_through_tables(Cpu *cpu, Scan scan, Error *error) {
    Pool *pool = cpu->base.pool;
    const size_t members = scan.block->stat.count;
    TableScan table = {.scan = scan};
    TRY(reserve_tables(cpu, &table, error));
    for (size_t first_slot = 0; first_slot < scan.queries->slot_count; first_slot += PANEL_SLOTS) {
        place_panel(&table, first_slot);
        index_words(cpu, first_slot, true);
        const Status filled =
            pool_run(pool, scan.block->place_count, 1024, cpu->kernels->fill_levels, &table, error);
        index_words(cpu, first_slot, false);
        TRY(filled);
        TRY(pool_run(pool, members, 256, cpu->kernels->gather_levels, &table, error));
    }
    return pool_run(pool, members, 256, cpu->kernels->sum_nearest, &table, error);
}

static Status scan_by_place(Cpu *cpu, Scan scan, Error *error) {
    // Kernels read whole vectors, which may run on into the spare slots.
    const size_t query_length = (size_t)scan.queries->slot_count + SPARE_SLOTS;
    SpaceScan space = {
        .scan = scan, .pool = cpu->base.pool, .column_length = block_longest(scan.block) + SPARE_SLOTS};
    const size_t floats = 3 * (query_length + pool_threads(cpu->base.pool) * space.column_length);
    TRY(scratch_reserve(&cpu->offsets, floats * sizeof(float), error));
    float *memory = cpu->offsets.memory;
    space.queries = (Offsets){memory, memory + query_length, memory + 2 * query_length};
    space.scratch = memory + 3 * query_length;
    offsets_fill(space.queries, scan.queries, 0, query_length, scan.block->centre);
    // About a million point pairs a task.
    const size_t member_pairs = query_length * (scan.block->slot_count / scan.block->stat.count);
    return pool_run(cpu->base.pool, scan.block->stat.count, (1 << 20) / member_pairs + 1,
                    cpu->kernels->scan_space, &space, error);
}

Status cpu_scan(Backend *backend, const Job *job, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    const Block *block = &cpu->blocks[job->block];
    TRY(u32s_fill(&cpu->bounds, (size_t)cpu->queries->stat.count * block->stat.count, 0, error));
    const Scan scan = {block, cpu->queries, job->model, cpu->bounds.items};
    if (job->model.with_words || block->slot_count / TABLE_FROM_REPEATS >= block->place_count)
        return scan_through_tables(cpu, scan, error);
    return scan_by_place(cpu, scan, error);
}
