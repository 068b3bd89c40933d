// Sharpens bounds by groups, as query/arithmetic/sharpening.h sets out.
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

enum { SKIP_MEMBERS = 32, LISTED_MEMBERS = 256, FETCHED_BUNDLES = 3, MOST_VECTORS = 4 };

// The levels of some of the query's slots, which lie in one panel.
typedef struct Stretch {
    const uint8_t *levels; // of row 0
    size_t first_slot, count, row_slots;
} Stretch;

// The members whose bounds are being sharpened.
typedef struct Listed {
    size_t count;
    uint32_t members[LISTED_MEMBERS];
    uint64_t query_levels[LISTED_MEMBERS];
} Listed;

// Goes through the bundles of the listed members. After the last, it stays among those of the last member.
typedef struct Cursor {
    const uint32_t *member;
    uint32_t slot, end_slot;
} Cursor;

static Stretch stretch_from(const GroupScan *table, size_t slot, size_t end_slot) {
    const size_t start = slot - (slot - table->first_slot) % GROUP_PANEL_SLOTS;
    const size_t row_slots = MIN(table->end_slot - start, GROUP_PANEL_SLOTS);
    const size_t count = MIN(MIN(start + row_slots, end_slot) - slot, (size_t)MOST_VECTORS * VECTOR_BYTES);
    return (Stretch){levels_of_panel(table, start) + slot - start, slot, count, row_slots};
}

static inline const uint8_t *levels_of_place(const Stretch *stretch, const uint32_t *row_of, uint32_t place) {
    return stretch->levels + (row_of ? row_of[place] : place) * stretch->row_slots;
}

// The rows lie all over a table that is larger than the caches, so they are asked for some bundles ahead.
SPECIALISED void fetch_bundle(const Block *block, const Listed *listed, const Stretch *stretch,
                              const uint32_t *row_of, Cursor *ahead, size_t vectors) {
    if (ahead->slot == ahead->end_slot) {
        ahead->member += ahead->member + 1 < listed->members + listed->count;
        ahead->slot = block->stat.first_slot[*ahead->member];
        ahead->end_slot = block->stat.first_slot[*ahead->member + 1];
    }
    UNROLLED
    for (size_t i = 0; i < BUNDLE_SLOTS; i++) {
        const uint8_t *levels = levels_of_place(stretch, row_of, block->slot_place[ahead->slot + i]);
        UNROLLED
        for (size_t at = 0; at < vectors * VECTOR_BYTES; at += ROW_BYTES)
            __builtin_prefetch(levels + at);
        __builtin_prefetch(levels + stretch->count - 1);
    }
    ahead->slot += BUNDLE_SLOTS;
}

static uint64_t sum_stretch(const Block *queries, const Stretch *stretch, const uint8_t *best) {
    uint64_t sum = 0;
    for (size_t i = 0; queries->is_tally && i < stretch->count; i++)
        sum += (uint64_t)best[i] * points_at_slot(queries, stretch->first_slot + i);
    for (size_t i = 0; !queries->is_tally && i < stretch->count; i += VECTOR_BYTES)
        sum += sum_of_octets(load_octets(best + i, (uint32_t)MIN(stretch->count - i, VECTOR_BYTES)));
    return sum;
}

SPECIALISED void meet_stretch(const GroupScan *table, Stretch stretch, Listed *listed, size_t vectors) {
    const Block block = *table->scan.block;
    const uint32_t *row_of = table->near ? table->near->row_of : NULL;
    const uint32_t *first_slot = block.stat.first_slot;
    Cursor ahead = {listed->members, first_slot[listed->members[0]], first_slot[listed->members[0] + 1]};
    for (size_t i = 0; i < FETCHED_BUNDLES; i++)
        fetch_bundle(&block, listed, &stretch, row_of, &ahead, vectors);
    for (size_t i = 0; i < listed->count; i++) {
        Octets best[MOST_VECTORS];
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            best[v] = (Octets){0};
        for (size_t slot = first_slot[listed->members[i]]; slot < first_slot[listed->members[i] + 1];
             slot += BUNDLE_SLOTS) {
            fetch_bundle(&block, listed, &stretch, row_of, &ahead, vectors);
            UNROLLED
            for (size_t j = 0; j < BUNDLE_SLOTS; j++) {
                const Octets *levels =
                    (const Octets *)levels_of_place(&stretch, row_of, block.slot_place[slot + j]);
                UNROLLED
                for (size_t v = 0; v < vectors; v++)
                    best[v] = octets_max(best[v], levels[v]);
            }
        }
        uint8_t levels[MOST_VECTORS * VECTOR_BYTES];
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            ((Octets *)levels)[v] = best[v];
        listed->query_levels[i] += sum_stretch(table->scan.queries, &stretch, levels);
    }
}

static void meet_query(const GroupScan *table, uint32_t query, Listed *listed) {
    const StatInfoTable *queries = &table->scan.queries->stat;
    const size_t end_slot = queries->first_slot[query] + queries->length[query];
    memset(listed->query_levels, 0, listed->count * sizeof *listed->query_levels);
    for (size_t slot = queries->first_slot[query]; listed->count > 0 && slot < end_slot;) {
        const Stretch stretch = stretch_from(table, slot, end_slot);
        UNROLLED
        for (size_t vectors = 1; vectors <= MOST_VECTORS; vectors++)
            if (vectors == divide_up(stretch.count, VECTOR_BYTES))
                meet_stretch(table, stretch, listed, vectors);
        slot += stretch.count;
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

static void keep_kin(const Scan *scan, uint32_t query, Listed *listed) {
    size_t kept = 0;
    for (size_t i = 0; i < listed->count; i++) {
        listed->members[kept] = listed->members[i];
        kept += are_kin(scan->job->kinship, scan->queries->stat.trajectory[query],
                        scan->block->stat.trajectory[listed->members[i]]);
    }
    listed->count = kept;
}

void VARIANT(sharpen)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    const Block *block = table->scan.block;
    Listed listed = {0};
    for (size_t number = 0; number < table->panel.query_count; number++) {
        Sharpening *sharpening = &table->sharpenings[number];
        const uint32_t query = (uint32_t)(table->panel.first_query + number);
        const float per_level = bound_per_level(COARSE_ONE, table->scan.queries->stat.point_count[query]);
        uint32_t *bounds = table->scan.bounds + (size_t)query * block->stat.count;
        const uint16_t *member_halves = table->member_halves + number * block->stat.count;
        for (size_t next = first; next < end && sharpening->turn.least <= sharpening->turn.most;) {
            listed.count = list_members(block, bounds, sharpening->turn, &next, end, listed.members);
            keep_kin(&table->scan, query, &listed);
            meet_query(table, query, &listed);
            for (size_t i = 0; i < listed.count; i++) {
                const uint32_t member = listed.members[i];
                const uint32_t bound = bound_summand((float)listed.query_levels[i], per_level) +
                                       long_half(member_halves[member]);
                bounds[member] = MIN(bounds[member], bound);
                if (is_first_turn(sharpening->turn))
                    __atomic_fetch_add(&sharpening->sharpened[bin_of(bound)], 1, __ATOMIC_RELAXED);
            }
        }
    }
}
