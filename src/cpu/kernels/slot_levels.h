// Works out the coarse level of each staged place against each slot of a panel. A level is summed in 16 bits,
// where it counts in LEVEL_PARTS.
#pragma once

#include "cpu/kernels/level.h"
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/staged.h"

enum {
    SHORTS = VECTOR_BYTES / 2,
    STRIP_VECTORS = 8, // stay in registers while the words are added
    PANEL_ROOM = GROUP_COLUMNS * BUNDLE_SLOTS,
    // With this added, dropping a level's parts rounds it up, and leaves 0 as it is.
    ALL_BUT_1_PART = LEVEL_PARTS - 1,
};

// It must start as zeros.
typedef struct SlotLevels {
    int16_t by_place[STAGED_PLACES][PANEL_ROOM];
    uint8_t levels[STAGED_PLACES * PANEL_ROOM]; // [place][slot of the panel], and room to run on into
    bool is_all_far[PANEL_ROOM / FLOATS]; // of each vector of slots: `by_place` has its levels for places
                                          // that are out of range
} SlotLevels;

// ---- By place ----

typedef struct Corners {
    float low[3], high[3];
} Corners;

// The positions past `count` are those of earlier places, or 0, and only make the box larger.
static inline Corners box_round_staged(const Staged *staged) {
    const Floats *axes[] = {(const Floats *)staged->x, (const Floats *)staged->y, (const Floats *)staged->z};
    Corners box;
    for (size_t axis = 0; axis < 3; axis++) {
        Floats low = axes[axis][0];
        Floats high = low;
        for (size_t v = 1; v < STAGED_PLACES / FLOATS; v++) {
            low = floats_min(low, axes[axis][v]);
            high = floats_max(high, axes[axis][v]);
        }
        box.low[axis] = low[0];
        box.high[axis] = high[0];
        for (size_t lane = 1; lane < FLOATS; lane++) {
            box.low[axis] = MIN(box.low[axis], low[lane]);
            box.high[axis] = MAX(box.high[axis], high[lane]);
        }
    }
    return box;
}

static inline Floats gap_along(const Corners *box, size_t axis, Floats slots) {
    return floats_max(floats_max(box->low[axis] - slots, slots - box->high[axis]), floats_of(0));
}

// Neighbouring places mostly lie close together, so the box round them is out of the range of most slots.
static inline void fill_by_place(const GroupScan *table, const Staged *staged, SlotLevels *restrict out) {
    const GroupPanel *panel = &table->panel;
    const float top = top_level(&table->scan.bound, LEVEL_PARTS);
    const Corners box = box_round_staged(staged);
    for (size_t slot = 0; slot < panel->group_count * BUNDLE_SLOTS; slot += FLOATS) {
        const Floats x = *(const Floats *)(panel->x + slot);
        const Floats y = *(const Floats *)(panel->y + slot);
        const Floats z = *(const Floats *)(panel->z + slot);
        const bool was_all_far = out->is_all_far[slot / FLOATS];
        const bool is_all_far = out->is_all_far[slot / FLOATS] = !any_float_below(
            chord_squared(gap_along(&box, 0, x), gap_along(&box, 1, y), gap_along(&box, 2, z)), top * top);
        for (size_t i = 0; is_all_far && !was_all_far && i < STAGED_PLACES; i++)
            store_shorts(out->by_place[i] + slot, (Ints){0} + ALL_BUT_1_PART);
        if (is_all_far)
            continue;
        for (size_t i = 0; i < STAGED_PLACES; i++) {
            const float here[] = {staged->x[i], staged->y[i], staged->z[i]};
            const Floats square = square_from(&x, &y, &z, here);
            const Floats parts =
                floats_multiply_add(-square, floats_rough_inverse_sqrt(square), floats_of(top));
            store_shorts(out->by_place[i] + slot,
                         __builtin_convertvector(floats_max(parts, floats_of(ALL_BUT_1_PART)), Ints));
        }
    }
}

// ---- By words ----

// Each product is rounded up, since it is worked out as a negative number.
SPECIALISED void add_words(const WordRows *rows, const Block *block, TermRange terms, Signed *parts,
                           size_t vectors) {
    for (size_t term = terms.first; term < terms.end; term++) {
        const Signed *weights = (const Signed *)weights_of(rows, block->term_word[term]);
        const Signed weight =
            (Signed){0} + (int16_t)(-1 - (int32_t)(block->term_weight[term] * SHORT_PLACE_WEIGHT));
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            parts[v] = signed_subtract_capped(parts[v], signed_multiply_high(weights[v], weight));
    }
}

// Its last store may run on into the next row.
SPECIALISED void fill_strip(const GroupScan *table, const Staged *staged, SlotLevels *out, size_t start,
                            size_t vectors) {
    // Copies, which the stores below cannot alias.
    const Block block = *table->scan.block;
    const size_t slots = table->panel.group_count * BUNDLE_SLOTS;
    WordRows words = table->panel.words;
    words.weights += start / 2;
    __asm__("" : "+r"(words.weights)); // or GCC takes a register for each vector's address
    for (size_t i = 0, count = staged->count; i < count; i++) {
        prefetch_later_terms(&block, staged->terms[i]);
        Signed parts[STRIP_VECTORS];
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            parts[v] = ((const Signed *)(out->by_place[i] + start))[v];
        add_words(&words, &block, staged->terms[i], parts, vectors);
        UNROLLED
        for (size_t v = 0; v < vectors; v += 2)
            *(Octets *)(out->levels + i * slots + start + v * SHORTS) =
                pack_shorts(parts[v] >> LEVEL_PART_BITS, parts[MIN(v + 1, vectors - 1)] >> LEVEL_PART_BITS);
    }
}

// The last strip goes first, so that the other strips mend what it has run on into.
static inline void fill_strips(const GroupScan *table, const Staged *staged, SlotLevels *out) {
    for (size_t end = divide_up(table->panel.group_count * BUNDLE_SLOTS, SHORTS); end > 0;) {
        const size_t first = (end - 1) / STRIP_VECTORS * STRIP_VECTORS;
        UNROLLED
        for (size_t vectors = 1; vectors <= STRIP_VECTORS; vectors++)
            if (vectors == end - first)
                fill_strip(table, staged, out, first * SHORTS, vectors);
        end = first;
    }
}
