// Sets up a bound by groups and spreads it over the threads.
#include "cpu/cpu.h"
#include "pack/regions.h"

enum {
    TASK_MEMBERS = 2048,
    // A sharpened bound seldom exceeds its score by more.
    MOST_USUAL_EXCESS_BINS = 5,
};

// ---- Passes ----

// Makes a pass of the whole queries from `first_query` on that fit in a panel, or of one query.
static void cut_pass(GroupScan *table, size_t group_slots) {
    const StatInfoTable *queries = &table->scan.queries->stat;
    GroupPanel *panel = &table->panel;
    const uint32_t *first_slot = queries->first_slot + panel->first_query;
    size_t count = 1;
    while (panel->first_query + count < queries->count &&
           (first_slot[count + 1] - first_slot[0]) / group_slots + count < GROUP_COLUMNS)
        count++;
    panel->query_count = count;
    table->first_slot = first_slot[0];
    table->end_slot = first_slot[count];
    for (panel->width = count == 1 ? NARROWEST_GROUPS : 2 * NARROWEST_GROUPS;
         panel->width < MIN((first_slot[count] - first_slot[0]) / group_slots + count, GROUP_COLUMNS);)
        panel->width *= 2;
}

static void weigh_groups(GroupPanel *panel, const Scan *scan, size_t group_slots) {
    const Block *queries = scan->queries;
    memset(panel->per_level, 0, sizeof panel->per_level);
    memset(panel->own, 0, sizeof panel->own);
    for (size_t column = 0; column < panel->group_count; column++) {
        const size_t slot = panel->first_slot + column * group_slots;
        const uint32_t query = queries->bundle_owner[slot / BUNDLE_SLOTS];
        panel->per_level[column] =
            half_bound(&scan->bound, points_in_slots(queries, query, slot, group_slots),
                       queries->stat.point_count[query]);
        panel->own[query - panel->first_query][column] = UINT8_MAX;
        panel->query_ends[query - panel->first_query] = (uint8_t)(column + 1);
    }
}

// Fresh memory is slow, so the tables get room for any usual pass of the batch at once.
static Status reserve_tables(Cpu *cpu, GroupScan *table, size_t far_rows, Error *error) {
    const Scan *scan = &table->scan;
    const size_t most_rows = round_up(scan->block->place_count + far_rows, STAGED_PLACES);
    const size_t usual_bytes =
        MIN(most_rows * MIN(scan->queries->slot_count, GROUP_PANEL_SLOTS), MOST_LEVEL_BYTES);
    const size_t level_bytes = round_up(table->rows, STAGED_PLACES) * (table->end_slot - table->first_slot);
    const bool keeps_levels = table->fill == FILL_BY_SLOTS;
    TRY(scratch_reserve(&cpu->levels, keeps_levels ? MAX(level_bytes, usual_bytes) + ROW_BYTES : 0, error));
    TRY(scratch_reserve(&cpu->nearest, most_rows * GROUP_COLUMNS, error));
    TRY(scratch_reserve(&cpu->member_halves,
                        (size_t)MIN(scan->queries->stat.count, GROUP_COLUMNS / 2) * scan->block->stat.count *
                            sizeof *table->member_halves,
                        error));
    table->member_halves = cpu->member_halves.memory;
    table->levels = keeps_levels ? cpu->levels.memory : NULL;
    table->groups = cpu->nearest.memory;
    return TRAJDB_OK;
}

static RegionSet regions_in_range(const GroupScan *table) {
    const Block *queries = table->scan.queries;
    RegionSet regions = table->scan.block->regions.are_filled ? 0 : ALL_REGIONS;
    for (size_t slot = table->first_slot; regions != ALL_REGIONS && slot < table->end_slot; slot++)
        regions |=
            regions_within(place_at(queries, queries->slot_place[slot]), table->scan.job->model.exact.range);
    return regions;
}

static Status start_pass(Cpu *cpu, GroupScan *table, NearPlaces *near, Error *error) {
    cut_pass(table, BUNDLE_SLOTS);
    table->regions_in_range = regions_in_range(table);
    TRY(number_rows(cpu, table, near, error));
    table->fill = choose_group_fill(table);
    // With smaller groups the pass may lose some queries. Its rows and its regions still serve the others.
    cut_pass(table, slots_per_group(table->fill));
    return reserve_tables(cpu, table, near->far_rows, error);
}

static Status fill_and_gather(Cpu *cpu, GroupScan *table, bool is_again, Error *error) {
    const size_t group_slots = slots_per_group(table->fill);
    GroupPanel *panel = &table->panel;
    for (size_t slot = table->first_slot; slot < table->end_slot; slot += panel->group_count * group_slots) {
        panel->first_slot = slot;
        panel->group_count = MIN((table->end_slot - slot) / group_slots, GROUP_COLUMNS - 1);
        panel->starts_query = slot == table->first_slot;
        panel->ends_query = slot + panel->group_count * group_slots == table->end_slot;
        weigh_groups(panel, &table->scan, group_slots);
        // A pass of one panel that is gathered again still has its table.
        if (!is_again || !panel->starts_query || !panel->ends_query)
            TRY(fill_group_panel(cpu, table, error));
        TRY(pool_run_apart(cpu->base.pool, table->scan.block->stat.count, TASK_MEMBERS / 4,
                           cpu->kernels->gather_groups, table, error));
    }
    return TRAJDB_OK;
}

// ---- Sharpening ----

static uint32_t least_bound(const GroupScan *table, size_t number) {
    const uint32_t *least_bounds = table->scan.job->least_bounds;
    return least_bounds ? least_bounds[table->panel.first_query + number] : 0;
}

// A sharpened bound from here on means a score that beats every far member, as a rule.
static uint32_t bound_that_beats_far(const GroupScan *table) {
    return (bin_of(table->far_bound) + MOST_USUAL_EXCESS_BINS) << BIN_BITS;
}

// The members that have been passed over have no half to sharpen by.
static uint32_t useful_bound(const GroupScan *table, size_t number) {
    return MAX(least_bound(table, number), table->passes_over_far ? table->far_bound + 1 : 0);
}

static void plan_first_turns(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    const Kinship *kinship = table->scan.job->kinship;
    const uint32_t *tracks = table->scan.block->stat.trajectory;
    const uint32_t members = table->scan.block->stat.count;
    for (size_t number = first; number < end; number++) {
        Sharpening *sharpening = memset(&table->sharpenings[number], 0, sizeof *sharpening);
        const uint32_t *bounds = table->scan.bounds + (table->panel.first_query + number) * members;
        const uint32_t query_track = table->scan.queries->stat.trajectory[table->panel.first_query + number];
        for (size_t member = 0; member < members; member += sample_step(members))
            sharpening->sample[bin_of(bounds[member])] += are_kin(kinship, query_track, tracks[member]);
        sum_from_the_top(sharpening->sample);
        sharpening->turn =
            first_turn(sharpening->sample, members, table->scan.job->wanted, useful_bound(table, number));
    }
}

// Sharpening every bound takes a little longer than a scan. One query that needs it should not send all the
// others to a scan, so the queries of a pass are judged together.
static bool plan_second_turns(const GroupScan *table) {
    const uint32_t members = table->scan.block->stat.count;
    uint64_t sharpened = 0;
    for (size_t number = 0; number < table->panel.query_count; number++) {
        Sharpening *sharpening = &table->sharpenings[number];
        sum_from_the_top(sharpening->sharpened);
        sharpening->turn = second_turn(sharpening->sharpened, table->scan.job->wanted,
                                       useful_bound(table, number), sharpening->turn);
        sharpened += members_by_end_of(sharpening->turn, sharpening->sample, members);
    }
    return sharpened / MAX(table->panel.query_count, 1) <= members - members / 4 + ALWAYS_AFFORDABLE;
}

static Status sharpen_pass(Cpu *cpu, GroupScan *table, Error *error) {
    Pool *pool = cpu->base.pool;
    const uint32_t members = table->scan.block->stat.count;
    TRY(pool_run(pool, table->panel.query_count, 1, plan_first_turns, table, error));
    TRY(pool_run(pool, members, TASK_MEMBERS, cpu->kernels->sharpen, table, error));
    return plan_second_turns(table)
               ? pool_run(pool, members, TASK_MEMBERS, cpu->kernels->sharpen, table, error)
               : TRAJDB_OK;
}

// ---- Passing over far members ----

// The score of a pair whose points are all out of each other's range is at most this.
static uint32_t far_bound(const Scan *scan) {
    const float level = scan->job->strategy.with_words ? ceilf(fminf(scan->bound.text, COARSE_ONE)) : 0;
    return 2 * half_bound(&scan->bound, (uint64_t)level, 1);
}

// Tells whether each query of the pass has a floor above the far members, or is likely to get such a floor.
static bool floors_beat_far(const GroupScan *table, bool is_sharpened) {
    bool all_beat = true;
    for (size_t number = 0; number < table->panel.query_count; number++)
        all_beat &=
            least_bound(table, number) > table->far_bound ||
            (is_sharpened && table->sharpenings[number].sharpened[bin_of(bound_that_beats_far(table))] >=
                                 table->scan.job->wanted);
    return all_beat;
}

static Status bound_members(Cpu *cpu, GroupScan *table, bool is_again, Error *error) {
    TRY(fill_and_gather(cpu, table, is_again, error));
    return table->levels ? sharpen_pass(cpu, table, error) : TRAJDB_OK;
}

// Far members would all survive if their common bound were above a query's floor. So all members are gathered
// after all if the near members prove too poor. `*credit` counts the passes in which that was not needed,
// less those in which it was.
static Status bound_pass(Cpu *cpu, GroupScan *table, int *credit, Error *error) {
    table->passes_over_far = table->regions_in_range != ALL_REGIONS &&
                             (floors_beat_far(table, false) || (table->levels && *credit >= 0));
    TRY(bound_members(cpu, table, false, error));
    if (!table->passes_over_far)
        return TRAJDB_OK;
    table->passes_over_far = floors_beat_far(table, table->levels != NULL);
    *credit += table->passes_over_far ? 1 : -1;
    return table->passes_over_far ? TRAJDB_OK : bound_members(cpu, table, true, error);
}

Status bound_by_groups(Cpu *cpu, Scan scan, Error *error) {
    const Block member_view = block_of_tally(scan.block);
    const Block query_view = block_of_tally(scan.queries);
    scan.block = &member_view;
    scan.queries = &query_view;
    TRY(scratch_reserve(&cpu->sharpenings, GROUP_COLUMNS / 2 * sizeof(Sharpening), error));
    NearPlaces near;
    GroupScan table = {.scan = scan, .far_bound = far_bound(&scan), .sharpenings = cpu->sharpenings.memory};
    int credit = 0;
    for (GroupPanel *panel = &table.panel; panel->first_query < query_view.stat.count;
         panel->first_query += panel->query_count) {
        TRY(start_pass(cpu, &table, &near, error));
        TRY(bound_pass(cpu, &table, &credit, error));
    }
    return TRAJDB_OK;
}
