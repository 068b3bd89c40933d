// Finds the places that are within range of some queries. Where a database has many cities and few kinds of
// venue, most places are far from any query, and need no rows of their own in a table of coarse levels.
#include "cpu/cpu.h"

enum {
    // A ball holds the slots within so many ranges of its centre.
    BALL_RANGES = 8,
    // Sharing rows costs a further lookup for each point, and pays if at most one row in so many is left.
    LEAST_SAVING = 2,
    SAMPLED_PLACES = 256,
};

// Returns false if the slots lie too far apart.
static bool enclose_slots(NearPlaces *near, const GroupScan *table) {
    const Block *queries = table->scan.queries;
    const double range = table->scan.job->model.exact.range;
    double radii[MOST_NEAR_BALLS] = {0};
    for (size_t slot = table->first_slot; slot < table->end_slot; slot++) {
        const Vector3 point = place_at(queries, queries->slot_place[slot]);
        size_t ball = 0;
        double apart = 0;
        while (ball < near->ball_count &&
               (apart = sqrt(vector_square(vector_difference(point, near->centres[ball])))) >
                   BALL_RANGES * range)
            ball++;
        if (ball == MOST_NEAR_BALLS)
            return false;
        if (ball == near->ball_count)
            near->centres[near->ball_count++] = point, radii[ball] = apart = 0;
        radii[ball] = MAX(radii[ball], apart);
        const double reach = (radii[ball] + range) * (1 + 0x1p-16) + 1e-15; // as in run_is_in_reach
        near->squares[ball] = reach * reach;
    }
    return true;
}

static size_t expected_rows(const NearPlaces *near) {
    const size_t places = near->block->place_count;
    size_t found = 0;
    for (size_t i = 0; i < SAMPLED_PLACES; i++) {
        const Vector3 place = place_at(near->block, (uint32_t)(i * places / SAMPLED_PLACES));
        bool is_near = false;
        for (size_t ball = 0; ball < near->ball_count; ball++)
            is_near |= vector_square(vector_difference(place, near->centres[ball])) <= near->squares[ball];
        found += is_near;
    }
    return near->far_rows + found * places / SAMPLED_PLACES;
}

Status number_rows(Cpu *cpu, GroupScan *table, NearPlaces *near, Error *error) {
    const Block *block = table->scan.block;
    const bool with_words = table->scan.job->strategy.with_words;
    *near = (NearPlaces){.block = block,
                         .regions = table->regions_in_range,
                         .with_words = with_words,
                         .far_rows = with_words ? block->vector_count : 1};
    table->rows = block->place_count;
    table->near = NULL;
    if (near->far_rows * LEAST_SAVING > block->place_count || block->is_tally ||
        !enclose_slots(near, table) || expected_rows(near) * LEAST_SAVING > block->place_count)
        return TRAJDB_OK;
    TRY(scratch_reserve(&cpu->offsets, 2 * (size_t)block->place_count * sizeof(uint32_t), error));
    near->row_of = cpu->offsets.memory;
    near->place_of = near->row_of + block->place_count;
    atomic_init(&near->rows, near->far_rows);
    TRY(pool_run(cpu->base.pool, block->place_count, 8192, cpu->kernels->find_near_places, near, error));
    table->rows = atomic_load(&near->rows);
    table->near = near;
    return TRAJDB_OK;
}
