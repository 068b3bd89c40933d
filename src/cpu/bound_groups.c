// Sets up a bound by groups and spreads it over the threads.
#include "cpu/cpu.h"

// The levels of single slots are kept for sharpening if they take no more. Where most rows serve one point,
// it is quicker to tighten the survivors than to write a large table.
enum { MOST_LEVEL_BYTES = 1 << 28, MOST_LEVEL_BYTES_WITHOUT_REPEATS = 1 << 24 };

enum { TASK_MEMBERS = 2048 };

// The whole queries from `first` on that fit in a panel, or 1.
static size_t queries_in_pass(const StatInfoTable *queries, size_t first) {
    size_t count = 1;
    while (first + count < queries->count &&
           (queries->first_slot[first + count + 1] - queries->first_slot[first]) / BUNDLE_SLOTS + count <
               GROUP_COLUMNS)
        count++;
    return count;
}

Status fill_group_panel(Cpu *cpu, GroupScan *table, Error *error) {
    GroupPanel *panel = &table->panel;
    const Scan *scan = &table->scan;
    const Block *queries = scan->queries;
    const size_t slots = panel->group_count * BUNDLE_SLOTS;
    table->scale = fmin((double)scan->bound.space * scan->bound.arc1, MOST_COARSE_SCALE);
    for (size_t i = 0; i < slots; i++) {
        const Vector3 offset = vector_difference(
            place_at(queries, queries->slot_place[panel->first_slot + i]), scan->block->centre);
        panel->x[i] = (float)(offset.x * table->scale);
        panel->y[i] = (float)(offset.y * table->scale);
        panel->z[i] = (float)(offset.z * table->scale);
    }
    return fill_with_words(cpu, scan, &panel->words, round_up(slots, ROW_STEP), panel->first_slot,
                           panel->first_slot + slots, cpu->kernels->fill_groups, table->rows, table, error);
}

static void weigh_groups(GroupPanel *panel, const Scan *scan) {
    const Block *queries = scan->queries;
    memset(panel->per_level, 0, sizeof panel->per_level);
    memset(panel->own, 0, sizeof panel->own);
    for (size_t column = 0; column < panel->group_count; column++) {
        const size_t slot = panel->first_slot + column * BUNDLE_SLOTS;
        const uint32_t query = queries->bundle_owner[slot / BUNDLE_SLOTS];
        panel->per_level[column] =
            half_bound(&scan->bound, points_in_slots(queries, query, slot, BUNDLE_SLOTS),
                       queries->stat.point_count[query]);
        panel->own[query - panel->first_query][column] = UINT8_MAX;
        panel->query_ends[query - panel->first_query] = (uint8_t)(column + 1);
    }
}

static Status bound_pass(Cpu *cpu, GroupScan *table, NearPlaces *near, Error *error) {
    const Scan *scan = &table->scan;
    GroupPanel *panel = &table->panel;
    const size_t end_slot = table->end_slot =
        scan->queries->stat.first_slot[panel->first_query + panel->query_count];
    table->first_slot = scan->queries->stat.first_slot[panel->first_query];
    const size_t row_slots = end_slot - table->first_slot;
    for (panel->width = 8; panel->width < MIN(row_slots / BUNDLE_SLOTS + panel->query_count, GROUP_COLUMNS);)
        panel->width *= 2;
    TRY(number_rows(cpu, table, near, error));
    const size_t rows = round_up(table->rows, STAGED_PLACES);
    // A giant is refined whatever its bound, as a rule.
    const size_t most_bytes =
        scan->block->slot_count >= 2 * table->rows ? MOST_LEVEL_BYTES : MOST_LEVEL_BYTES_WITHOUT_REPEATS;
    const bool keeps_levels = rows * row_slots <= most_bytes && !scan->block->is_giant;
    // Fresh memory is slow, so the tables get room for any usual pass of the batch at once.
    const size_t most_rows = round_up(scan->block->place_count + near->far_rows, STAGED_PLACES);
    const size_t usual_bytes = MIN(most_rows * MIN(scan->queries->slot_count, GROUP_PANEL_SLOTS), most_bytes);
    TRY(scratch_reserve(&cpu->levels, keeps_levels ? MAX(rows * row_slots, usual_bytes) + ROW_BYTES : 0,
                        error));
    TRY(scratch_reserve(&cpu->nearest, most_rows * GROUP_COLUMNS, error));
    table->levels = keeps_levels ? cpu->levels.memory : NULL;
    table->groups = cpu->nearest.memory;
    for (size_t slot = table->first_slot; slot < end_slot; slot += panel->group_count * BUNDLE_SLOTS) {
        panel->first_slot = slot;
        panel->group_count = MIN((end_slot - slot) / BUNDLE_SLOTS, GROUP_COLUMNS - 1);
        const size_t slots = panel->group_count * BUNDLE_SLOTS;
        panel->starts_query = slot == table->first_slot;
        panel->ends_query = slot + slots == end_slot;
        weigh_groups(panel, scan);
        TRY(fill_group_panel(cpu, table, error));
        TRY(pool_run(cpu->base.pool, scan->block->stat.count, TASK_MEMBERS / 4, cpu->kernels->gather_groups,
                     table, error));
    }
    return TRAJDB_OK;
}

static uint32_t useful_bound(const GroupScan *table, size_t number) {
    const uint32_t *least_bounds = table->scan.job->least_bounds;
    return least_bounds ? least_bounds[table->panel.first_query + number] : 0;
}

static void plan_first_turns(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    const uint32_t members = table->scan.block->stat.count;
    for (size_t number = first; number < end; number++) {
        Sharpening *sharpening = memset(&table->sharpenings[number], 0, sizeof *sharpening);
        const uint32_t *bounds = table->scan.bounds + (table->panel.first_query + number) * members;
        for (size_t member = 0; member < members; member += sample_step(members))
            sharpening->sample[bin_of(bounds[member])]++;
        sum_from_the_top(sharpening->sample);
        sharpening->turn =
            first_turn(sharpening->sample, members, table->scan.job->wanted, useful_bound(table, number));
    }
}

static Status sharpen_pass(Cpu *cpu, GroupScan *table, Error *error) {
    Pool *pool = cpu->base.pool;
    const uint32_t members = table->scan.block->stat.count;
    TRY(pool_run(pool, table->panel.query_count, 1, plan_first_turns, table, error));
    TRY(pool_run(pool, members, TASK_MEMBERS, cpu->kernels->sharpen, table, error));
    for (size_t number = 0; number < table->panel.query_count; number++) {
        Sharpening *sharpening = &table->sharpenings[number];
        sum_from_the_top(sharpening->sharpened);
        sharpening->turn =
            second_turn(sharpening->sample, sharpening->sharpened, members, table->scan.job->wanted,
                        useful_bound(table, number), sharpening->turn);
    }
    return pool_run(pool, members, TASK_MEMBERS, cpu->kernels->sharpen, table, error);
}

Status bound_by_groups(Cpu *cpu, Scan scan, Error *error) {
    const Block member_view = block_of_tally(scan.block);
    const Block query_view = block_of_tally(scan.queries);
    scan.block = &member_view;
    scan.queries = &query_view;
    TRY(scratch_reserve(&cpu->sharpenings, GROUP_COLUMNS / 2 * sizeof(Sharpening), error));
    NearPlaces near;
    GroupScan table = {.scan = scan, .sharpenings = cpu->sharpenings.memory};
    for (GroupPanel *panel = &table.panel; panel->first_query < query_view.stat.count;
         panel->first_query += panel->query_count) {
        panel->query_count = queries_in_pass(&query_view.stat, panel->first_query);
        TRY(bound_pass(cpu, &table, &near, error));
        if (table.levels)
            TRY(sharpen_pass(cpu, &table, error));
    }
    return TRAJDB_OK;
}
