// Sharpens bounds by groups, as query/arithmetic/sharpening.h sets out.
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

enum { SKIP_MEMBERS = 32, LISTED_MEMBERS = 256, FETCHED_POINTS = 64 };

// One query against the table.
typedef struct Columns {
    const GroupScan *table;
    uint32_t query;
    size_t first_slot, end_slot;
    const uint8_t *nearest; // of row 0
} Columns;

// The levels from one of the query's slots to the end of its panel.
typedef struct Stretch {
    const uint8_t *levels; // of row 0
    size_t count, row_slots;
} Stretch;

static Stretch stretch_from(const Columns *columns, size_t slot) {
    const GroupScan *table = columns->table;
    const size_t start = slot - (slot - table->first_slot) % GROUP_PANEL_SLOTS;
    const size_t row_slots = MIN(table->end_slot - start, GROUP_PANEL_SLOTS);
    return (Stretch){levels_of_panel(table, start) + slot - start,
                     MIN(start + row_slots, columns->end_slot) - slot, row_slots};
}

static uint32_t sharp_bound(const Columns *columns, uint32_t member) {
    const GroupScan *table = columns->table;
    const Block *queries = table->scan.queries;
    const Block *block = table->scan.block;
    const uint32_t *places = block->slot_place + block->stat.first_slot[member];
    const uint32_t points = block->stat.point_count[member];
    uint64_t member_levels = 0;
    for (size_t point = 0; point < points; point++)
        member_levels += columns->nearest[row_of_place(table, places[point]) * table->panel.width];
    uint64_t query_levels = 0;
    for (size_t slot = columns->first_slot; slot < columns->end_slot;) {
        const Stretch stretch = stretch_from(columns, slot);
        const uint32_t count = (uint32_t)MIN(stretch.count, VECTOR_BYTES);
        Octets best = {0};
        for (size_t point = 0; point < points; point++)
            best = octets_max(
                best,
                load_octets(stretch.levels + row_of_place(table, places[point]) * stretch.row_slots, count));
        query_levels += queries->is_tally ? 0 : sum_of_octets(best);
        for (size_t i = 0; queries->is_tally && i < count; i++)
            query_levels += (uint64_t)best[i] * points_at_slot(queries, slot + i);
        slot += count;
    }
    return half_bound(&table->scan.bound, query_levels, queries->stat.point_count[columns->query]) +
           half_bound(&table->scan.bound, member_levels, points);
}

static void fetch_rows(const Columns *columns, uint32_t member) {
    const GroupScan *table = columns->table;
    const Block *block = table->scan.block;
    const uint32_t *places = block->slot_place + block->stat.first_slot[member];
    const Stretch stretch = stretch_from(columns, columns->first_slot);
    for (size_t point = 0; point < MIN(block->stat.point_count[member], FETCHED_POINTS); point++) {
        const uint8_t *row = stretch.levels + row_of_place(table, places[point]) * stretch.row_slots;
        __builtin_prefetch(columns->nearest + row_of_place(table, places[point]) * table->panel.width, 0, 2);
        __builtin_prefetch(row, 0, 2);
        __builtin_prefetch(row + stretch.count - 1, 0, 2);
    }
}

// Lists members from `*next` on whose bounds lie in the range. Bounds are tested in vectors, since nearly all
// fall short.
static size_t list_members(const Block *block, const uint32_t *bounds, BoundRange range, size_t *next,
                           size_t end, uint32_t *listed) {
    size_t count = 0;
    for (; *next < end && count + SKIP_MEMBERS <= LISTED_MEMBERS; *next += SKIP_MEMBERS) {
        uint32_t reaching = *next + SKIP_MEMBERS > end;
        for (size_t i = 0; *next + SKIP_MEMBERS <= end && i < SKIP_MEMBERS; i++)
            reaching += bounds[*next + i] >= range.least;
        for (size_t member = *next; reaching > 0 && member < MIN(*next + SKIP_MEMBERS, end); member++) {
            listed[count] = (uint32_t)member;
            count += bounds[member] - range.least <= range.most - range.least;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t *places = block->slot_place + block->stat.first_slot[listed[i]];
        __builtin_prefetch(places);
        __builtin_prefetch(places + 16);
    }
    return count;
}

void VARIANT(sharpen)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    const Block *block = table->scan.block;
    for (size_t number = 0; number < table->panel.query_count; number++) {
        Sharpening *sharpening = &table->sharpenings[number];
        const uint32_t query = (uint32_t)(table->panel.first_query + number);
        const StatInfoTable *queries = &table->scan.queries->stat;
        const Columns columns = {table, query, queries->first_slot[query],
                                 queries->first_slot[query] + queries->length[query],
                                 table->groups + table->panel.width - 1 - number};
        uint32_t *bounds = table->scan.bounds + (size_t)query * block->stat.count;
        for (size_t next = first; next < end && sharpening->turn.least <= sharpening->turn.most;) {
            uint32_t listed[LISTED_MEMBERS] = {0};
            const size_t count = list_members(block, bounds, sharpening->turn, &next, end, listed);
            for (size_t i = 0; i < count; i++) {
                if (i + 1 < count)
                    fetch_rows(&columns, listed[i + 1]);
                const uint32_t bound = sharp_bound(&columns, listed[i]);
                bounds[listed[i]] = MIN(bounds[listed[i]], bound);
                if (is_first_turn(sharpening->turn))
                    __atomic_fetch_add(&sharpening->sharpened[bin_of(bound)], 1, __ATOMIC_RELAXED);
            }
        }
    }
}
