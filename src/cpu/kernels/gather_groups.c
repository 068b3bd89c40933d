// Bounds each member by the rows of its places in the table of groups. One pass over the rows gives both
// halves: the maxima of the groups' columns give the query's half, and the sum of the query's own column
// gives the member's half.
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

enum {
    SHORTS = VECTOR_BYTES / 2,
    ROW_VECTORS = GROUP_COLUMNS / SHORTS,
    SLOTS_PER_SUM = 256, // so many coarse levels fit in 16 bits
};

typedef struct Gathered {
    Shorts best[ROW_VECTORS], sums[ROW_VECTORS];
} Gathered;

// Takes `count` slots, and the padding after them.
SPECIALISED Gathered gather_slots(const uint8_t *groups, const uint32_t *places, size_t count, size_t width) {
    const size_t vectors = divide_up(width, SHORTS);
    const size_t lanes = MIN(width, SHORTS);
    Gathered even = {0};
    Gathered odd = {0};
    const uint32_t *end = places + round_up(count, BUNDLE_SLOTS);
    for (; places < end; places += BUNDLE_SLOTS) {
        __builtin_prefetch(places + 512);
        UNROLLED
        for (size_t slot = 0; slot < BUNDLE_SLOTS; slot++) {
            if (width > 8)
                __builtin_prefetch(groups + places[slot + SPARE_SLOTS] * width);
            Gathered *own = slot % 2 == 0 ? &even : &odd;
            UNROLLED
            for (size_t v = 0; v < vectors; v++) {
                const Shorts row = widen_octets(groups + places[slot] * width + v * SHORTS, lanes);
                own->best[v] = shorts_max(own->best[v], row);
                own->sums[v] += row;
            }
        }
    }
    const uint16_t padding = (uint16_t)(-count % BUNDLE_SLOTS);
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        even.best[v] = shorts_max(even.best[v], odd.best[v]);
        even.sums[v] += odd.sums[v] - widen_octets(groups + end[-1] * width + v * SHORTS, lanes) * padding;
    }
    return even;
}

// The totals of a member that is too long for gather_slots, or has a tally.
static void gather_long(const GroupScan *table, size_t member, uint16_t *best, float *sums) {
    const Block *block = table->scan.block;
    const size_t width = table->panel.width;
    const size_t first = block->stat.first_slot[member];
    const size_t end = first + block->stat.length[member];
    uint64_t totals[GROUP_COLUMNS] = {0};
    memset(best, 0, width * sizeof *best);
    for (size_t slot = first; slot < end; slot += SLOTS_PER_SUM) {
        const size_t count = MIN(end - slot, SLOTS_PER_SUM);
        const Gathered part =
            WITH_GROUP_WIDTH(width, gather_slots, table->groups, block->slot_place + slot, count);
        for (size_t column = 0; column < width; column++) {
            best[column] = MAX(best[column], part.best[column / SHORTS][column % SHORTS]);
            totals[column] += block->is_tally ? 0 : part.sums[column / SHORTS][column % SHORTS];
        }
    }
    for (size_t place = 0; block->is_tally && place < block->place_count; place++)
        for (size_t column = width - table->panel.query_count; column < width; column++)
            totals[column] += (uint64_t)table->groups[place * width + column] * block->tally.visits[place];
    for (size_t column = 0; column < width; column++)
        sums[column] = (float)totals[column];
}

SPECIALISED void gather_members(const GroupScan *table, size_t first, size_t end, size_t width) {
    const Block block = *table->scan.block;
    const GroupPanel *panel = &table->panel;
    const size_t queries = panel->query_count;
    const bool starts_query = panel->starts_query;
    const float one = table->scan.bound.one;
    const float counts_member = panel->ends_query ? 1 : 0;
    uint32_t *bounds = table->scan.bounds + panel->first_query * block.stat.count;
    for (size_t member = first; member < end; member++) {
        if (!may_be_partner(table->scan.job->first_track, block.stat.trajectory[member])) {
            for (size_t query = 0; query < queries; query++)
                bounds[query * block.stat.count + member] = 0;
            continue;
        }
        const uint32_t points = block.stat.point_count[member];
        uint16_t best[GROUP_COLUMNS];
        float sums[GROUP_COLUMNS];
        if (points > SLOTS_PER_SUM || block.is_tally) {
            gather_long(table, member, best, sums);
        } else {
            const Gathered all =
                gather_slots(table->groups, block.slot_place + block.stat.first_slot[member], points, width);
            uint16_t short_sums[GROUP_COLUMNS];
            memcpy(best, all.best, width * sizeof *best);
            memcpy(short_sums, all.sums, width * sizeof *short_sums);
            for (size_t column = 0; column < width; column++)
                sums[column] = short_sums[column];
        }
        const float per_level = bound_per_level(one, points) * counts_member;
        if (queries == 1) {
            uint32_t bound = starts_query ? 0 : bounds[member];
            for (size_t column = 0; column < width; column++)
                bound += best[column] * panel->per_level[column];
            bounds[member] = bound + bound_summand(sums[width - 1], per_level);
            continue;
        }
        uint32_t sums_before[GROUP_COLUMNS + 1];
        sums_before[0] = 0;
        for (size_t column = 0; column < width; column++)
            sums_before[column + 1] = sums_before[column] + best[column] * panel->per_level[column];
        for (size_t query = 0, start = 0; query < queries; start = panel->query_ends[query++])
            bounds[query * block.stat.count + member] = sums_before[panel->query_ends[query]] -
                                                        sums_before[start] +
                                                        bound_summand(sums[width - 1 - query], per_level);
    }
}

void VARIANT(gather_groups)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    WITH_GROUP_WIDTH(table->panel.width, gather_members, table, first, end);
}
