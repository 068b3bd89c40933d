// Bounds each member by the rows of its places in the table of groups. One pass over the rows gives both
// halves: the maxima of the groups' columns give the query's half, and the sum of the query's own column
// gives the member's half.
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

enum { SLOTS_PER_SUM = 256 }; // so many coarse levels fit in 16 bits

enum { WINDOW_SLOTS = 4 * SLOTS_PER_SUM, ROW_VECTORS = GROUP_COLUMNS / WIDE_LANES };

typedef struct Gathered {
    Wide best[ROW_VECTORS], sums[ROW_VECTORS];
} Gathered;

// Takes `count` slots, and the padding after them. If a vector holds two rows, it takes two slots at once. If
// a row takes several vectors, the maxima are taken before widening, and only the back half has sums.
SPECIALISED Gathered gather_slots(const uint8_t *groups, const uint32_t *places, size_t count, size_t width) {
    const size_t vectors = divide_up(width, WIDE_LANES);
    const size_t step = divide_up(WIDE_LANES, width);
    const size_t first_summed = vectors / 2;
    Gathered all = {0};
    Narrow narrow_best[ROW_VECTORS / 2] = {0};
    const uint32_t *end = places + round_up(count, BUNDLE_SLOTS);
    do {
        __builtin_prefetch(places + 512);
        UNROLLED
        for (size_t slot = 0; slot < BUNDLE_SLOTS; slot++)
            __builtin_prefetch(groups + places[slot + SPARE_SLOTS] * width);
        UNROLLED
        for (size_t slot = 0; slot < BUNDLE_SLOTS; slot += step) {
            const uint8_t *row = groups + places[slot] * width;
            UNROLLED
            for (size_t v = 0; v < vectors / 2; v++)
                narrow_best[v] = narrow_max(narrow_best[v], ((const Narrow *)row)[v]);
            UNROLLED
            for (size_t v = first_summed; v < vectors; v++) {
                const Wide levels = step == 2 ? widen_two(row, groups + places[slot + 1] * width)
                                              : widen(row + v * WIDE_LANES);
                if (vectors == 1)
                    all.best[v] = wide_max(all.best[v], levels);
                all.sums[v] += levels;
            }
        }
    } while ((places += BUNDLE_SLOTS) < end);
    UNROLLED
    for (size_t v = 0; vectors > 1 && v < vectors; v++)
        all.best[v] = widen((const uint8_t *)narrow_best + v * WIDE_LANES);
    if (step == 2) {
        all.best[0] = wide_max(all.best[0], swap_halves(all.best[0]));
        all.sums[0] += swap_halves(all.sums[0]);
    }
    const uint16_t padding = (uint16_t)(-count % BUNDLE_SLOTS);
    const uint8_t *last = groups + end[-1] * width;
    UNROLLED
    for (size_t v = first_summed; v < vectors; v++)
        all.sums[v] -= (step == 2 ? widen_two(last, last) : widen(last + v * WIDE_LANES)) * padding;
    return all;
}

// The rows of the slots that are gathered next, with SPARE_SLOTS more for prefetching.
typedef struct RowWindow {
    size_t first_slot, end_slot;
    uint32_t rows[WINDOW_SLOTS + SPARE_SLOTS];
} RowWindow;

// Returns the rows of up to SLOTS_PER_SUM slots.
static inline const uint32_t *rows_of_slots(const GroupScan *table, RowWindow *window, size_t slot,
                                            size_t count) {
    const Block *block = table->scan.block;
    if (!table->near)
        return block->slot_place + slot;
    if (slot + round_up(count, BUNDLE_SLOTS) > window->end_slot) {
        window->first_slot = slot;
        window->end_slot = MIN(slot + (table->passes_over_far ? round_up(count, BUNDLE_SLOTS) : WINDOW_SLOTS),
                               block->slot_count);
        const uint32_t *row_of = table->near->row_of;
        const uint32_t *places = block->slot_place + slot;
        for (size_t i = 0, end = window->end_slot - slot + SPARE_SLOTS; i < end; i++)
            window->rows[i] = row_of[places[i]];
    }
    return window->rows + slot - window->first_slot;
}

// The maxima and the member's halves, for a member that is too long for gather_slots, or has a tally.
static void gather_long(const GroupScan *table, RowWindow *window, size_t member, float per_level,
                        uint16_t *best, uint32_t *halves) {
    const Block *block = table->scan.block;
    const size_t width = table->panel.width;
    const size_t first = block->stat.first_slot[member];
    const size_t end = first + block->stat.length[member];
    uint64_t totals[GROUP_COLUMNS] = {0};
    memset(best, 0, width * sizeof *best);
    for (size_t slot = first; slot < end; slot += SLOTS_PER_SUM) {
        const size_t count = MIN(end - slot, SLOTS_PER_SUM);
        const Gathered part = WITH_GROUP_WIDTH(width, gather_slots, table->groups,
                                               rows_of_slots(table, window, slot, count), count);
        for (size_t column = 0; column < width; column++) {
            best[column] = MAX(best[column], part.best[column / WIDE_LANES][column % WIDE_LANES]);
            totals[column] += block->is_tally ? 0 : part.sums[column / WIDE_LANES][column % WIDE_LANES];
        }
    }
    for (size_t place = 0; block->is_tally && place < block->place_count; place++)
        for (size_t column = width - table->panel.query_count; column < width; column++)
            totals[column] += (uint64_t)table->groups[place * width + column] * block->tally.visits[place];
    for (size_t column = 0; column < width; column++)
        halves[column] = bound_summand((float)totals[column], per_level);
}

SPECIALISED void gather_members(const GroupScan *table, size_t first, size_t end, size_t width) {
    // Copies, which the stores below cannot alias.
    const Block block = *table->scan.block;
    const GroupPanel *panel = &table->panel;
    const uint8_t *groups = table->groups;
    const uint32_t first_track = table->scan.job->first_track;
    const size_t queries = panel->query_count;
    const bool starts_query = panel->starts_query;
    const float counts_member = panel->ends_query ? 1 : 0;
    uint16_t *kept_halves = table->member_halves;
    const bool passes_over_far = table->passes_over_far;
    const RegionSet regions_in_range = table->regions_in_range;
    const uint32_t far_bound = table->far_bound;
    RowWindow window = {0};
    uint32_t per_level[GROUP_COLUMNS];
    memcpy(per_level, panel->per_level, sizeof per_level);
    uint32_t *bounds = table->scan.bounds + panel->first_query * block.stat.count;
    for (size_t member = first; member < end; member++) {
        __builtin_prefetch(block.stat.trajectory + member + 64);
        __builtin_prefetch(block.stat.point_count + member + 64);
        __builtin_prefetch(block.stat.first_slot + member + 64);
        const bool is_partner = may_be_partner(first_track, block.stat.trajectory[member]);
        if (!is_partner || (passes_over_far && !(block.regions.of_member[member] & regions_in_range))) {
            for (size_t query = 0; query < queries; query++)
                bounds[query * block.stat.count + member] = is_partner ? far_bound : 0;
            continue;
        }
        const uint32_t points = block.stat.point_count[member];
        const float member_per_level = bound_per_level(COARSE_ONE, points) * counts_member;
        uint16_t best[GROUP_COLUMNS];
        uint32_t member_halves[GROUP_COLUMNS];
        if (points > SLOTS_PER_SUM || block.is_tally) {
            gather_long(table, &window, member, member_per_level, best, member_halves);
        } else {
            const Gathered all = gather_slots(
                groups, rows_of_slots(table, &window, block.stat.first_slot[member], points), points, width);
            uint16_t sums[GROUP_COLUMNS];
            memcpy(best, all.best, width * sizeof *best);
            memcpy(sums, all.sums, width * sizeof *sums);
            if (queries == 1 && starts_query) {
                const uint32_t half = short_summand(sums[width - 1], member_per_level);
                bounds[member] = weighted_sum(all.best, per_level, width) + half;
                kept_halves[member] = short_half(half);
                continue;
            }
            for (size_t column = width / 2; column < width; column++)
                member_halves[column] = short_summand(sums[column], member_per_level);
        }
        uint32_t sums_before[GROUP_COLUMNS + 1];
        sums_before[0] = 0;
        running_sums(best, per_level, width, sums_before + 1);
        for (size_t query = 0, start = 0; query < queries; start = panel->query_ends[query++]) {
            uint32_t *bound = &bounds[query * block.stat.count + member];
            *bound = (starts_query ? 0 : *bound) + sums_before[panel->query_ends[query]] -
                     sums_before[start] + member_halves[width - 1 - query];
            kept_halves[query * block.stat.count + member] = short_half(member_halves[width - 1 - query]);
        }
    }
}

void VARIANT(gather_groups)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    WITH_GROUP_WIDTH(table->panel.width, gather_members, table, first, end);
}
