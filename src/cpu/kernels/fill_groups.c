// Works out the coarse level of each place against each group of a panel, in one of the ways of GroupFill.
#include <float.h>

#include "cpu/kernels/level.h"
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tasks.h"

// The dot products of so many vectors stay in registers.
enum { STRIP_VECTORS = VECTOR_BYTES == 64 ? 16 : 8 };

// It is far more than any scaled offset, and its square fits in float32.
#define FAR_OFFSET 1e18F

// The levels of a few places, which stay in the L1 cache.
typedef struct Staged {
    uint8_t levels[STAGED_PLACES * GROUP_PANEL_SLOTS + 2 * ROW_BYTES]; // [place][slot]
    uint8_t groups[STAGED_PLACES + 1][GROUP_COLUMNS];                  // a store may run on into the next row
    size_t count;
    float x[STAGED_PLACES], y[STAGED_PLACES], z[STAGED_PLACES];
    TermRange terms[STAGED_PLACES];
} Staged;

// ---- Staging ----

static void stage_places(Staged *staged, const GroupScan *table, size_t first) {
    const Block block = *table->scan.block;
    const size_t count = staged->count;
    const double scale = table->scale;
    for (size_t i = 0; i < count; i++) {
        staged->x[i] = (float)((block.x[first + i] - block.centre.x) * scale);
        staged->y[i] = (float)((block.y[first + i] - block.centre.y) * scale);
        staged->z[i] = (float)((block.z[first + i] - block.centre.z) * scale);
    }
    for (size_t i = 0; table->scan.job->strategy.with_words && i < count; i++)
        staged->terms[i] = terms_at(&block, (uint32_t)(first + i));
    for (size_t i = first + 2 * (size_t)STAGED_PLACES; i < first + 3 * (size_t)STAGED_PLACES; i += 8) {
        __builtin_prefetch(block.x + i);
        __builtin_prefetch(block.y + i);
        __builtin_prefetch(block.z + i);
    }
}

// The row of a word vector is staged as a place that is out of every range.
static void stage_shared_rows(Staged *staged, const GroupScan *table, size_t first) {
    const Block *block = table->scan.block;
    const NearPlaces *near = table->near;
    for (size_t i = 0, row = first; i < staged->count; i++, row++) {
        const bool is_far = row < near->far_rows;
        const uint32_t place = is_far ? 0 : near->place_of[row - near->far_rows];
        const Vector3 offset = vector_difference(place_at(block, place), block->centre);
        staged->x[i] = is_far ? FAR_OFFSET : (float)(offset.x * table->scale);
        staged->y[i] = (float)(offset.y * table->scale);
        staged->z[i] = (float)(offset.z * table->scale);
        if (near->with_words)
            staged->terms[i] = is_far ? (TermRange){block->first_term[row], block->first_term[row + 1]}
                                      : terms_at(block, place);
    }
}

// ---- Levels ----

// It is never 0, which has no inverse root.
static inline Floats square_from(const Floats *x, const Floats *y, const Floats *z, const float *here) {
    const Floats dx = here[0] - *x; // in this order, the subtraction can read memory itself
    const Floats dy = here[1] - *y;
    const Floats dz = here[2] - *z;
    return floats_multiply_add(dx, dx,
                               floats_multiply_add(dy, dy, floats_multiply_add(dz, dz, floats_of(FLT_MIN))));
}

// The level at a chord of 0, with 1 added so that truncating rounds up.
static inline float top_level(const StsBound *bound) {
    return fminf(bound->space * bound->top + 1, 0x1p30F);
}

static inline Ints coarse_level(Floats top, Floats square, Floats by_words) {
    const Floats by_place = floats_multiply_add(-square, floats_rough_inverse_sqrt(square), top);
    return __builtin_convertvector(floats_max(by_place, floats_of(ALL_BUT_1)) + by_words, Ints);
}

// Neighbouring places mostly have neighbouring terms.
static inline void prefetch_later_terms(const Block *block, TermRange terms) {
    __builtin_prefetch(block->term_weight + terms.first + 256);
    __builtin_prefetch(block->term_word + terms.first + 256);
}

// Its last store may run on into the next row.
SPECIALISED void fill_strip(const GroupScan *table, Staged *staged, size_t start, size_t vectors) {
    // Copies, which the stores below cannot alias.
    const Block block = *table->scan.block;
    const size_t slots = table->panel.group_count * BUNDLE_SLOTS;
    const Floats top = floats_of(top_level(&table->scan.bound));
    WordRows words = table->panel.words;
    words.weights += start;
    __asm__("" : "+r"(words.weights)); // or GCC takes a register for each vector's address
    const Floats *x = (const Floats *)(table->panel.x + start);
    const Floats *y = (const Floats *)(table->panel.y + start);
    const Floats *z = (const Floats *)(table->panel.z + start);
    for (size_t i = 0, count = staged->count; i < count; i++) {
        prefetch_later_terms(&block, staged->terms[i]);
        Floats by_words[STRIP_VECTORS];
        multiply_words(&words, &block, staged->terms[i], by_words, vectors * FLOATS);
        const float here[] = {staged->x[i], staged->y[i], staged->z[i]};
        Ints levels[4] = {0};
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            levels[v % 4] = coarse_level(top, square_from(x + v, y + v, z + v, here), by_words[v]);
            if (v % 4 == 3 || v + 1 == vectors)
                *(Octets *)(staged->levels + i * slots + start + v / 4 * VECTOR_BYTES) = pack_octets(levels);
        }
    }
}

// The last strip goes first, so that the other strips mend what it has run on into.
static void fill_strips(const GroupScan *table, Staged *staged) {
    for (size_t end = divide_up(table->panel.group_count * BUNDLE_SLOTS, FLOATS); end > 0;) {
        const size_t first = (end - 1) / STRIP_VECTORS * STRIP_VECTORS;
        UNROLLED
        for (size_t vectors = 1; vectors <= STRIP_VECTORS; vectors++)
            if (vectors == end - first)
                fill_strip(table, staged, first * FLOATS, vectors);
        end = first;
    }
}

static void take_bundle_maxima(Staged *staged, size_t slots) {
    for (size_t start = 0, count = staged->count; start < slots; start += VECTOR_BYTES)
        for (size_t i = 0; i < count; i++)
            store_bundle_maxima(staged->groups[i] + start / BUNDLE_SLOTS,
                                *(Octets *)(staged->levels + i * slots + start));
}

// A lane is a whole group, which is measured from so many points.
SPECIALISED void fill_whole_groups(const GroupScan *table, Staged *staged, size_t points, size_t width) {
    // Copies, which the stores below cannot alias.
    const Block block = *table->scan.block;
    const WordRows words = table->panel.words;
    const float top = top_level(&table->scan.bound);
    const Floats most_by_words = floats_of(table->scan.bound.text);
    const size_t vectors = divide_up(width, FLOATS);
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
                *(Octets *)(staged->groups[i] + v / 4 * VECTOR_BYTES) = pack_octets(levels);
        }
    }
}

// ---- Rows of the tables ----

SPECIALISED void store_groups(const GroupScan *table, const Staged *staged, size_t first, size_t width) {
    const GroupPanel *panel = &table->panel;
    const size_t count = staged->count;
    const size_t queries = panel->query_count;
    uint8_t *rows = table->groups + first * width;
    uint8_t before[STAGED_PLACES] = {0};
    for (size_t i = 0; !panel->starts_query && i < count; i++)
        before[i] = rows[i * width + width - 1];
    for (size_t i = 0; i < count; i++)
        memcpy(rows + i * width, staged->groups[i], width);
    for (size_t query = 0; query < queries; query++)
        for (size_t i = 0; i < count; i++)
            rows[i * width + width - 1 - query] = largest_octet(staged->groups[i], panel->own[query]);
    for (size_t i = 0; !panel->starts_query && i < count; i++)
        rows[i * width + width - 1] = MAX(rows[i * width + width - 1], before[i]);
}

// `first` must be a multiple of STAGED_PLACES.
void VARIANT(fill_groups)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const GroupScan *table = context;
    const size_t slots = table->panel.group_count * BUNDLE_SLOTS;
    Staged staged __attribute__((aligned(64))) = {0};
    for (; first < end; first += staged.count) {
        staged.count = MIN(end - first, STAGED_PLACES);
        (table->near ? stage_shared_rows : stage_places)(&staged, table, first);
        switch (table->fill) {
        case FILL_BY_SLOTS:
            fill_strips(table, &staged);
            stream_octets(levels_of_panel(table, table->panel.first_slot) + first * slots, staged.levels,
                          STAGED_PLACES * slots);
            if (table->groups)
                take_bundle_maxima(&staged, slots);
            break;
        case FILL_BY_HALVES:
            WITH_GROUP_WIDTH(table->panel.width, fill_whole_groups, table, &staged, HALF_BUNDLE_SLOTS);
            break;
        case FILL_BY_BALLS:
            WITH_GROUP_WIDTH(table->panel.width, fill_whole_groups, table, &staged, 1);
            break;
        }
        if (table->groups)
            WITH_GROUP_WIDTH(table->panel.width, store_groups, table, &staged, first);
    }
    finish_streaming();
}
