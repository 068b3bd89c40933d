// Works out the coarse level of each place against each group of a panel, in one of the ways of GroupFill.
#include "cpu/kernels/slot_levels.h"
#include "cpu/kernels/tasks.h"

// ---- Whole groups ----

static inline Ints coarse_level(Floats top, Floats square, Floats by_words) {
    const Floats by_place = floats_multiply_add(-square, floats_rough_inverse_sqrt(square), top);
    return __builtin_convertvector(floats_max(by_place, floats_of(ALL_BUT_1)) + by_words, Ints);
}

// A lane is a whole group, which is measured from so many points.
SPECIALISED void fill_whole_groups(const GroupScan *table, const Staged *staged, uint8_t *levels_of_groups,
                                   size_t points, size_t width) {
    // Copies, which the stores below cannot alias.
    const Block block = *table->scan.block;
    const WordRows words = table->panel.words;
    const float top = top_level(&table->scan.bound, 1);
    const Floats most_by_words = floats_of(table->scan.bound.text);
    const size_t vectors = divide_up(width, FLOATS);
    const size_t groups = table->panel.group_count;
    const Floats *x = (const Floats *)table->panel.x;
    const Floats *y = (const Floats *)table->panel.y;
    const Floats *z = (const Floats *)table->panel.z;
    const Floats *radius = (const Floats *)table->panel.radius;
    for (size_t i = 0, count = staged->count; i < count; i++) {
        prefetch_later_terms(&block, staged->terms[i]);
        Floats by_words[GROUP_COLUMNS / FLOATS];
        multiply_words(&words, &block, staged->terms[i], by_words, vectors * FLOATS);
        const float here[] = {staged->x[i], staged->y[i], staged->z[i]};
        Ints levels[4] = {0};
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            Floats least = square_from(x + v, y + v, z + v, here);
            UNROLLED
            for (size_t point = 1; point < points; point++) {
                const size_t at = point * GROUP_COLUMNS / FLOATS + v;
                least = floats_min(least, square_from(x + at, y + at, z + at, here));
            }
            levels[v % 4] = coarse_level(radius[v] + top, least, floats_min(by_words[v], most_by_words));
            if (v % 4 == 3 || v + 1 == vectors)
                *(Octets *)(levels_of_groups + i * groups + v / 4 * VECTOR_BYTES) = pack_octets(levels);
        }
    }
}

// ---- Rows of the tables ----

SPECIALISED void store_groups(const GroupScan *table, const uint8_t *levels_of_groups, size_t first,
                              size_t count, size_t width) {
    const GroupPanel *panel = &table->panel;
    const size_t queries = panel->query_count;
    const size_t groups = panel->group_count;
    uint8_t *rows = table->groups + first * width;
    uint8_t before[STAGED_PLACES] = {0};
    for (size_t i = 0; !panel->starts_query && i < count; i++)
        before[i] = rows[i * width + width - 1];
    for (size_t i = 0; i < count; i++)
        memcpy(rows + i * width, levels_of_groups + i * groups, width);
    for (size_t query = 0; query < queries; query++)
        for (size_t i = 0; i < count; i++)
            rows[i * width + width - 1 - query] =
                largest_octet(levels_of_groups + i * groups, panel->own[query]);
    for (size_t i = 0; !panel->starts_query && i < count; i++)
        rows[i * width + width - 1] = MAX(rows[i * width + width - 1], before[i]);
}

// `first` must be a multiple of STAGED_PLACES.
void VARIANT(fill_groups)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    const size_t groups = table->panel.group_count;
    const size_t slots = groups * BUNDLE_SLOTS;
    Staged staged __attribute__((aligned(64))) = {0};
    SlotLevels of_slots __attribute__((aligned(64))) = {0};
    // This is [place][group], and room to run on into.
    uint8_t of_groups[STAGED_PLACES * GROUP_COLUMNS + ROW_BYTES] __attribute__((aligned(64))) = {0};
    for (; first < end; first += staged.count) {
        staged.count = MIN(end - first, STAGED_PLACES);
        (table->near ? stage_shared_rows : stage_places)(&staged, table, first);
        switch (table->fill) {
        case FILL_BY_SLOTS:
            fill_by_place(table, &staged, &of_slots);
            fill_strips(table, &staged, &of_slots);
            stream_octets(levels_of_panel(table, table->panel.first_slot) + first * slots, of_slots.levels,
                          STAGED_PLACES * slots);
            for (size_t at = 0; table->groups && at < STAGED_PLACES * groups; at += VECTOR_BYTES)
                *(Octets *)(of_groups + at) =
                    bundle_maxima((const Octets *)(of_slots.levels + at * BUNDLE_SLOTS));
            break;
        case FILL_BY_HALVES:
            WITH_GROUP_WIDTH(table->panel.width, fill_whole_groups, table, &staged, of_groups,
                             HALF_BUNDLE_SLOTS);
            break;
        case FILL_BY_BALLS:
            WITH_GROUP_WIDTH(table->panel.width, fill_whole_groups, table, &staged, of_groups, 1);
            break;
        }
        if (table->groups)
            WITH_GROUP_WIDTH(table->panel.width, store_groups, table, of_groups, first, staged.count);
    }
    finish_streaming();
}
