// Sets up a scan through tables and spreads it over the threads.
#include <string.h>

#include "cpu/cpu.h"

Status fill_with_words(Cpu *cpu, const Scan *scan, WordRows *words, size_t first_slot, size_t end_slot,
                       PoolTask kernel, size_t rows, void *context, Error *error) {
    TRY(reserve_word_numbers(cpu, scan->block->word_count, error));
    TRY(scratch_reserve(&cpu->word_weights, word_rows_floats(scan->queries, words) * sizeof(float), error));
    words->row_of = cpu->word_numbers.items;
    words->weights = cpu->word_weights.memory;
    const size_t end_of_words = scan->job->strategy.with_words ? end_slot : first_slot;
    word_rows_fill(words, scan->queries, first_slot, end_of_words, scan->bound.text);
    const Status status = pool_run_apart(cpu->base.pool, rows, 1024, kernel, context, error);
    word_rows_clear(words, scan->queries, first_slot, end_of_words);
    return status;
}

static void place_panel(Panel *panel, const Scan *scan, size_t first_slot, size_t end_slot) {
    const Block *queries = scan->queries;
    *panel = (Panel){.width = end_slot - first_slot <= NARROWEST_ROW ? NARROWEST_ROW : ROW_LEVELS};
    offsets_fill((Offsets){panel->x, panel->y, panel->z}, queries, first_slot, end_slot - first_slot,
                 scan->block->centre);
    for (uint32_t column = 0; first_slot + column < end_slot; column++) {
        const size_t slot = first_slot + column;
        const uint32_t query = queries->bundle_owner[slot / BUNDLE_SLOTS];
        panel->points[column] = points_in_slots(queries, query, slot, 1);
        if (column == 0 || slot == queries->stat.first_slot[query])
            panel->segments[panel->segment_count++] = (Segment){
                query, column, column, bound_per_level(scan->bound.one, queries->stat.point_count[query])};
        panel->segments[panel->segment_count - 1].end++;
    }
}

static Status scan_panel(Cpu *cpu, LevelScan *table, size_t first_slot, size_t end_slot, Error *error) {
    const Scan *scan = &table->scan;
    Panel *panel = &table->panel;
    place_panel(panel, scan, first_slot, end_slot);
    TRY(scratch_reserve(&cpu->levels,
                        scan->block->place_count * panel->width * sizeof *table->levels + ROW_BYTES, error));
    table->levels = cpu->levels.memory;
    panel->words = (WordRows){.width = panel->width, .column_slots = 1};
    TRY(fill_with_words(cpu, scan, &panel->words, first_slot, end_slot, cpu->kernels->fill_levels,
                        scan->block->place_count, table, error));
    return pool_run(cpu->base.pool, scan->block->stat.count, 256, cpu->kernels->gather_levels, table, error);
}

Status scan_by_levels(Cpu *cpu, Scan scan, Error *error) {
    const Block member_view = block_of_tally(scan.block);
    const Block query_view = block_of_tally(scan.queries);
    scan.block = &member_view;
    scan.queries = &query_view;
    const StatInfoTable *queries = &scan.queries->stat;
    for (LevelScan table = {.scan = scan}; table.first_query < queries->count;
         table.first_query += ROW_LEVELS) {
        table.query_count = MIN(queries->count - table.first_query, ROW_LEVELS);
        const size_t nearest_bytes =
            scan.block->place_count * table.query_count * sizeof *table.nearest + ROW_BYTES;
        TRY(scratch_reserve(&cpu->nearest, nearest_bytes, error));
        table.nearest = memset(cpu->nearest.memory, 0, nearest_bytes);
        const size_t end_slot = queries->first_slot[table.first_query + table.query_count];
        for (size_t slot = queries->first_slot[table.first_query]; slot < end_slot; slot += ROW_LEVELS)
            TRY(scan_panel(cpu, &table, slot, MIN(slot + ROW_LEVELS, end_slot), error));
        TRY(pool_run(cpu->base.pool, scan.block->stat.count, 256, cpu->kernels->sum_nearest, &table, error));
    }
    return TRAJDB_OK;
}
