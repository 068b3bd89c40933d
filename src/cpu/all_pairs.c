// Sets up the bounds of all pairs, as query/device/all_pairs.h sets out, and spreads them over the threads.
#include "cpu/cpu.h"

void shortlist_trim(Shortlist *list, RankKey *keys, uint32_t kept) {
    if (list->count <= kept)
        return;
    atomic_store(&list->ceiling, keys_move_best_to_front(keys, list->count, kept + 1));
    list->count = kept;
}

// The other block's places take the part of a query's slots, a few at a time.
static Status tabulate(Cpu *cpu, const Crossing *crossing, size_t side, NearestTable table, Error *error) {
    uint32_t places[TABULATED_PLACES];
    Block columns = cpu->blocks[crossing->cohorts[1 - side].block];
    columns.slot_place = places;
    const Job job = {.strategy.with_words = crossing->with_words};
    TRY(scratch_reserve(&cpu->levels, round_up(table.block->place_count, STAGED_PLACES) * TABULATED_PLACES,
                        error));
    GroupScan scan = {.scan = {table.block, &columns, &job, crossing->bounds[side], NULL},
                      .fill = FILL_BY_SLOTS,
                      .levels = cpu->levels.memory,
                      .rows = table.block->place_count,
                      .panel.group_count = TABULATED_PLACES / BUNDLE_SLOTS};
    for (size_t first = 0; first < table.places; first += TABULATED_PLACES) {
        for (size_t i = 0; i < TABULATED_PLACES; i++)
            places[i] = (uint32_t)MIN(first + i, table.places - 1);
        TRY(fill_group_panel(cpu, &scan, error));
        Tabulating tabulating = {table, first, MIN(table.places - first, TABULATED_PLACES), scan.levels};
        TRY(pool_run(cpu->base.pool, divide_up(table.cohort.count, ROW_BYTES), 1, cpu->kernels->tabulate,
                     &tabulating, error));
    }
    return TRAJDB_OK;
}

static Status cross(Cpu *cpu, const Crossing *crossing, uint8_t *const *memory, CohortCrossing *work,
                    Error *error) {
    work->is_one_cohort = is_within_one_cohort(crossing);
    size_t panel_pairs = 1;
    for (size_t side = 0; side < 2; side++) {
        const Cohort cohort = crossing->cohorts[side];
        work->tables[side] = (NearestTable){&cpu->blocks[cohort.block], cohort,
                                            cpu->blocks[crossing->cohorts[1 - side].block].place_count,
                                            memory[work->is_one_cohort ? 0 : side]};
        if (side == 0 ? !crossing->has_first_table : !work->is_one_cohort)
            TRY(tabulate(cpu, crossing, side, work->tables[side], error));
        panel_pairs *= divide_up(cohort.count, ROW_BYTES);
    }
    return pool_run(cpu->base.pool, panel_pairs, 4, cpu->kernels->cross_cohorts, work, error);
}

static Status hand_over(const CohortCrossing *work, Shortlists *lists, Error *error) {
    const AllPairs *plan = work->plan;
    TRY(ARRAY_PUSH(lists->starts, 0, error));
    for (size_t track = 0; track < plan->track_count; track++) {
        Shortlist *list = &work->lists[track];
        RankKey *keys = work->keys + track * shortlist_room(plan->kept);
        shortlist_trim(list, keys, plan->kept);
        TRY(ARRAY_APPEND(lists->keys, ((KeySpan){keys, list->count}), error));
        TRY(ARRAY_PUSH(lists->starts, lists->keys.count, error));
        TRY(ARRAY_PUSH(lists->ceilings, atomic_load(&list->ceiling), error));
    }
    return ARRAY_RESERVE(lists->keys, 1, error);
}

static Status make_shortlists(Cpu *cpu, uint8_t **memory, CohortCrossing *work, Shortlists *lists,
                              Error *error) {
    const AllPairs *plan = work->plan;
    for (size_t side = 0; side < 2; side++)
        TRY(memory_allocate_aligned((void *)&memory[side], plan->table_bytes[side], error));
    TRY(ALLOCATE(work->keys, (size_t)plan->track_count * shortlist_room(plan->kept), error));
    TRY(ALLOCATE(work->lists, plan->track_count, error));
    for (size_t track = 0; track < plan->track_count; track++)
        atomic_init(&work->lists[track].ceiling, plan->floor);
    for (size_t i = 0; i < plan->crossing_count; i++)
        TRY(cross(cpu, &plan->crossings[i], memory, work, error));
    return hand_over(work, lists, error);
}

Status cpu_make_shortlists(Backend *backend, const AllPairs *plan, Shortlists *lists, Error *error) {
    uint8_t *memory[2] = {NULL, NULL};
    CohortCrossing work = {.plan = plan};
    const Status status = make_shortlists((Cpu *)backend, memory, &work, lists, error);
    free(memory[0]);
    free(memory[1]);
    free(work.keys);
    free(work.lists);
    return status;
}
