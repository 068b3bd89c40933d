// Sets up a scan through tables and spreads it over the threads.
#include <string.h>

#include "cpu/cpu.h"

static size_t level_bytes(const Scan *scan) {
    return scan->is_coarse ? 1 : 2;
}

static size_t column_slots(const Scan *scan) {
    return scan->is_coarse ? GROUP_SLOTS : 1;
}

static void cut_into_pieces(Panel *panel, Segment segment, size_t bytes) {
    const size_t end = segment.end * bytes;
    for (size_t start = segment.first * bytes; start < end; start += PIECE_BYTES) {
        Piece *piece = &panel->pieces[panel->piece_count++];
        piece->query = segment.query;
        piece->offset = (uint32_t)MIN(start, panel->width * bytes - PIECE_BYTES);
        for (size_t i = 0; i < PIECE_BYTES; i++)
            piece->keep[i] = piece->offset + i >= start && piece->offset + i < end ? UINT8_MAX : 0;
    }
}

static void place_panel(Panel *panel, const Scan *scan, size_t first_slot, size_t end_slot) {
    const Block *queries = scan->queries;
    const size_t step = column_slots(scan);
    *panel = (Panel){.width = NARROWEST_ROW};
    while (panel->width * step < end_slot - first_slot)
        panel->width *= 2;
    for (uint32_t column = 0; first_slot + column * step < end_slot; column++) {
        const size_t slot = first_slot + column * step;
        const uint32_t query = queries->bundle_owner[slot / BUNDLE_SLOTS];
        const size_t points_end = queries->stat.first_slot[query] + queries->stat.length[query];
        for (size_t i = 0; i < step; i++) {
            const Offsets to = {
                .x = &panel->x[i][column], .y = &panel->y[i][column], .z = &panel->z[i][column]};
            offsets_fill(to, queries, slot + i, 1, scan->block->centre);
            if (slot + i < points_end)
                panel->points[column] += points_at_slot(queries, slot + i);
        }
        if (column == 0 || slot == queries->stat.first_slot[query])
            panel->segments[panel->segment_count++] = (Segment){
                query, column, column, bound_per_level(scan->bound.one, queries->stat.point_count[query])};
        panel->segments[panel->segment_count - 1].end++;
    }
    for (size_t i = 0; i < panel->segment_count; i++)
        cut_into_pieces(panel, panel->segments[i], level_bytes(scan));
}

static Status scan_panel(Cpu *cpu, LevelScan *table, size_t first_slot, size_t end_slot, Error *error) {
    const Scan *scan = &table->scan;
    Panel *panel = &table->panel;
    place_panel(panel, scan, first_slot, end_slot);
    TRY(scratch_reserve(&cpu->levels, scan->block->place_count * panel->width * level_bytes(scan) + ROW_BYTES,
                        error));
    TRY(scratch_reserve(&cpu->word_weights,
                        word_rows_floats(scan->queries, panel->width, column_slots(scan)) * sizeof(float),
                        error));
    table->levels = cpu->levels.memory;
    panel->words =
        (WordRows){cpu->word_numbers.items, cpu->word_weights.memory, panel->width, column_slots(scan)};

    const size_t end_of_words = scan->job->strategy.with_words ? end_slot : first_slot;
    word_rows_fill(&panel->words, scan->queries, first_slot, end_of_words);
    const Status filled =
        pool_run(cpu->base.pool, scan->block->place_count, 256, cpu->kernels->fill_levels, table, error);
    word_rows_clear(&panel->words, scan->queries, first_slot, end_of_words);
    TRY(filled);
    return pool_run(cpu->base.pool, scan->block->stat.count, 256, cpu->kernels->gather_levels, table, error);
}

Status scan_by_levels(Cpu *cpu, Scan scan, Error *error) {
    const Block member_view = block_of_tally(scan.block);
    const Block query_view = block_of_tally(scan.queries);
    scan.block = &member_view;
    scan.queries = &query_view;
    const StatInfoTable *queries = &scan.queries->stat;
    const size_t row_levels = ROW_BYTES / level_bytes(&scan);
    const size_t panel_slots = row_levels * column_slots(&scan);
    TRY(reserve_word_numbers(cpu, scan.block->word_count, error));
    for (LevelScan table = {.scan = scan}; table.first_query < queries->count;
         table.first_query += row_levels) {
        table.query_count = MIN(queries->count - table.first_query, row_levels);
        const size_t nearest_bytes =
            scan.block->place_count * table.query_count * level_bytes(&scan) + ROW_BYTES;
        TRY(scratch_reserve(&cpu->nearest, nearest_bytes, error));
        table.nearest = memset(cpu->nearest.memory, 0, nearest_bytes);
        const size_t end_slot = queries->first_slot[table.first_query + table.query_count];
        for (size_t slot = queries->first_slot[table.first_query]; slot < end_slot; slot += panel_slots)
            TRY(scan_panel(cpu, &table, slot, MIN(slot + panel_slots, end_slot), error));
        TRY(pool_run(cpu->base.pool, scan.block->stat.count, 256, cpu->kernels->sum_nearest, &table, error));
    }
    return TRAJDB_OK;
}
