// The kernels that make nearest tables, and bound the pairs of two cohorts by them.
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

enum { PANEL = ROW_BYTES, SLOTS_PER_SUM = 256 }; // so many coarse levels fit in 16 bits

static size_t members_in_panel(const NearestTable *table, size_t panel) {
    return MIN(table->cohort.count - panel * PANEL, PANEL);
}

// ---- Making a table ----

// Interleaving the first half of the bytes with the second half moves the top bit of each byte's index to the
// bottom. Doing that once for each bit of a row's number turns [member][place] into [place][member].
static void transpose(uint8_t *levels) {
    enum { BYTES = PANEL * TABULATED_PLACES };
    uint8_t other[BYTES];
    for (size_t rows = PANEL; rows > 1; rows /= 4) {
        for (size_t i = 0; i < BYTES / 2; i++)
            other[2 * i] = levels[i], other[2 * i + 1] = levels[BYTES / 2 + i];
        for (size_t i = 0; i < BYTES / 2; i++)
            levels[2 * i] = other[i], levels[2 * i + 1] = other[BYTES / 2 + i];
    }
}

void VARIANT(tabulate)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    enum { VECTORS = TABULATED_PLACES / VECTOR_BYTES };
    const Tabulating *work = context;
    const NearestTable *table = &work->table;
    const uint32_t *slot_place = table->block->slot_place;
    for (size_t panel = first; panel < end; panel++) {
        uint8_t nearest[PANEL * TABULATED_PLACES] __attribute__((aligned(64))) = {0};
        const uint32_t *first_slot = table->block->stat.first_slot + table->cohort.first + panel * PANEL;
        for (size_t i = 0; i < members_in_panel(table, panel); i++) {
            Octets best[VECTORS] = {0};
            for (size_t slot = first_slot[i]; slot < first_slot[i + 1]; slot++) {
                const uint8_t *later =
                    work->levels + (size_t)slot_place[slot + SPARE_SLOTS] * TABULATED_PLACES;
                __builtin_prefetch(later);
                __builtin_prefetch(later + ROW_BYTES);
                const Octets *row =
                    (const Octets *)(work->levels + (size_t)slot_place[slot] * TABULATED_PLACES);
                UNROLLED
                for (size_t v = 0; v < VECTORS; v++)
                    best[v] = octets_max(best[v], row[v]);
            }
            memcpy(nearest + i * TABULATED_PLACES, best, sizeof best);
        }
        transpose(nearest);
        memcpy(table->levels + (panel * table->places + work->first) * PANEL, nearest, work->count * PANEL);
    }
}

// ---- Crossing two cohorts ----

// Fills the halves that a member's points give, against each member of a panel of the other side.
static void sum_halves(const Block *block, size_t member, const uint8_t *panel_levels, uint32_t *halves) {
    const uint32_t *place = block->slot_place + block->stat.first_slot[member];
    const uint32_t points = block->stat.point_count[member];
    const float per_level = bound_per_level(COARSE_ONE, points);
    memset(halves, 0, PANEL * sizeof *halves);
    for (size_t start = 0; start < points; start += SLOTS_PER_SUM) {
        uint16_t sums[PANEL] = {0};
        for (size_t point = start; point < MIN(start + SLOTS_PER_SUM, points); point++) {
            __builtin_prefetch(panel_levels + (size_t)place[point + SPARE_SLOTS] * PANEL);
            for (size_t i = 0; i < PANEL; i++)
                sums[i] += panel_levels[(size_t)place[point] * PANEL + i];
        }
        for (size_t i = 0; i < PANEL; i++)
            halves[i] += quick_summand(sums[i], per_level);
    }
}

static void offer(const CohortCrossing *work, uint32_t track, uint32_t partner, uint32_t bound) {
    Shortlist *list = &work->lists[track];
    const RankKey key = bound_key(bound, partner);
    if (!are_partners(work->plan->partners, track, partner) || key <= atomic_load(&list->ceiling) ||
        !are_kin(work->plan->kinship, track, partner))
        return;
    while (atomic_flag_test_and_set(&list->is_locked))
        continue;
    RankKey *keys = work->keys + (size_t)track * shortlist_room(work->plan->kept);
    if (key > atomic_load(&list->ceiling))
        keys[list->count++] = key;
    if (list->count == 2 * work->plan->kept)
        shortlist_trim(list, keys, work->plan->kept);
    atomic_flag_clear(&list->is_locked);
}

static void cross_panels(const CohortCrossing *work, const size_t *panels) {
    uint32_t halves[2][PANEL][PANEL];
    uint32_t least[2][PANEL];
    const uint32_t *tracks[2];
    size_t counts[2];
    for (size_t side = 0; side < 2; side++) {
        const NearestTable *own = &work->tables[side];
        const NearestTable *other = &work->tables[1 - side];
        const size_t first = own->cohort.first + panels[side] * PANEL;
        tracks[side] = own->block->stat.trajectory + first;
        counts[side] = members_in_panel(own, panels[side]);
        for (size_t i = 0; i < counts[side]; i++) {
            const uint32_t track = tracks[side][i];
            least[side][i] = track == UINT32_MAX
                                 ? UINT32_MAX
                                 : least_bound_above(atomic_load(&work->lists[track].ceiling));
            sum_halves(own->block, first + i, other->levels + panels[1 - side] * other->places * PANEL,
                       halves[side][i]);
        }
    }
    const bool is_one_panel = work->is_one_cohort && panels[0] == panels[1];
    for (size_t a = 0; a < counts[0]; a++) {
        for (size_t b = 0; b < (is_one_panel ? a : counts[1]); b++) {
            const uint32_t bound = halves[0][a][b] + halves[1][b][a];
            if (bound >= least[0][a])
                offer(work, tracks[0][a], tracks[1][b], bound);
            if (bound >= least[1][b])
                offer(work, tracks[1][b], tracks[0][a], bound);
        }
    }
}

void VARIANT(cross_cohorts)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const CohortCrossing *work = context;
    const size_t later_panels = divide_up(work->tables[1].cohort.count, PANEL);
    for (size_t item = first; item < end; item++) {
        const size_t panels[] = {item / later_panels, item % later_panels};
        if (!work->is_one_cohort || panels[0] <= panels[1])
            cross_panels(work, panels);
    }
}
