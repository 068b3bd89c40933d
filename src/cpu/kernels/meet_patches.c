// Bounds each member against a panel of a giant query's patches. docs/internals/coarse.md derives the bound.
#include <float.h>

#include "cpu/kernels/level.h"
#include "cpu/kernels/tasks.h"

enum { VECTORS = PANEL_PATCHES / FLOATS, MOST_RANKED_WEIGHTS = 8, KEPT_SLOTS = 64 };

// What the place adds to a similarity with any point of each patch, at most.
SPECIALISED void weigh_place(const PatchScan *scan, uint32_t place, Floats *by_place) {
    const StsBound *bound = &scan->scan.bound;
    float here[3];
    offsets_fill_one((Offsets){here, here + 1, here + 2}, scan->scan.block, place, scan->scan.block->centre);
    for (size_t v = 0; v < VECTORS; v++) {
        Floats gaps[3];
        for (size_t axis = 0; axis < 3; axis++)
            gaps[axis] = floats_max(floats_max(((const Floats *)scan->low[axis])[v] - here[axis],
                                               here[axis] - ((const Floats *)scan->high[axis])[v]),
                                    floats_of(0));
        const Floats square = chord_squared(gaps[0], gaps[1], gaps[2]) + FLT_MIN;
        const Floats nearness = bound->top - square * floats_rough_inverse_sqrt(square) * bound->arc1;
        by_place[v] =
            floats_min(floats_max(nearness, floats_of(0)), floats_of(1)) * (bound->space / bound->one);
    }
}

// A point of the query has at most `longest_vector` words, and length 1. So its dot product with these terms
// is at most the length of so many of their largest weights.
static float largest_dot(const PatchScan *scan, TermRange terms) {
    const Block *block = scan->scan.block;
    const size_t ranked = scan->scan.queries->longest_vector;
    float largest[MOST_RANKED_WEIGHTS] = {0};
    float squares = 0;
    for (size_t term = terms.first; term < terms.end; term++) {
        float weight = scan->row_of[block->term_word[term]] != 0 ? (float)block->term_weight[term] : 0;
        squares += ranked > MOST_RANKED_WEIGHTS ? weight * weight : 0;
        for (size_t i = 0; ranked <= MOST_RANKED_WEIGHTS && i < ranked; i++) {
            const float smaller = MIN(largest[i], weight);
            largest[i] = MAX(largest[i], weight);
            weight = smaller;
        }
    }
    for (size_t i = 0; i < MOST_RANKED_WEIGHTS; i++)
        squares += largest[i] * largest[i];
    return sqrtf(squares);
}

// The most that each of a member's words can add to a point of each patch, for each unit of the point's
// weight.
typedef struct Gains {
    uint32_t *of_row; // one more than the index
    struct PatchGain *items;
    uint32_t count;
} Gains;

static Floats *gain_of(Gains *gains, uint32_t row) {
    if (gains->of_row[row] == 0) {
        gains->items[gains->count] = (struct PatchGain){.row = row};
        gains->of_row[row] = ++gains->count;
    }
    return (Floats *)gains->items[gains->of_row[row] - 1].most;
}

// `nearest` is the most that any place of the member adds.
static void meet_slot(const PatchScan *scan, size_t slot, const Floats *by_place, const Floats *nearest,
                      Gains *gains) {
    const Block *block = scan->scan.block;
    const TermRange terms = terms_at(block, block->slot_place[slot]);
    const float text = scan->scan.bound.text / scan->scan.bound.one;
    Floats penalty[VECTORS];
    Floats dot[VECTORS] = {0};
    for (size_t v = 0; v < VECTORS; v++)
        penalty[v] = (nearest[v] - by_place[v]) * (1 / scan->heaviest);
    for (size_t term = terms.first; term < terms.end; term++) {
        const uint32_t row = scan->row_of[block->term_word[term]];
        if (row == 0)
            continue;
        const float weight = (float)block->term_weight[term];
        Floats *gain = gain_of(gains, row);
        for (size_t v = 0; v < VECTORS; v++) {
            dot[v] += ((const Floats *)scan->words[row].most)[v] * weight;
            gain[v] = floats_max(gain[v], text * weight - penalty[v]);
        }
    }
    const Floats most_dot = floats_of(largest_dot(scan, terms));
    Floats best = floats_of(scan->slot_best[slot]);
    for (size_t v = 0; v < VECTORS; v++)
        best = floats_max(best, by_place[v] + floats_min(dot[v], most_dot) * text);
    // Floats from 0 up are in the order of their bits.
    const int32_t bits = largest_int((Ints)best);
    memcpy(&scan->slot_best[slot], &bits, sizeof bits);
}

void VARIANT(meet_patches)(void *context, size_t first, size_t end, unsigned worker) {
    const PatchScan *scan = context;
    const Block *block = scan->scan.block;
    Gains gains = {scan->gain_of + scan->rows * worker, scan->gains + scan->rows * worker, 0};
    for (size_t member = first; member < end; member++) {
        if (!may_be_partner(scan->scan.job->first_track, block->stat.trajectory[member]) ||
            scan->scan.bounds[member] < scan->least_bound)
            continue;
        const size_t first_slot = block->stat.first_slot[member];
        const size_t end_slot = first_slot + block->stat.length[member];
        for (size_t slot = first_slot; slot < end_slot; slot++)
            prefetch_terms(block, terms_at(block, block->slot_place[slot]));
        Floats nearest[VECTORS] = {0};
        Floats kept[KEPT_SLOTS + 1][VECTORS]; // the later slots share the last row, and are weighed twice
        for (size_t slot = first_slot; slot < end_slot; slot++) {
            Floats *by_place = kept[MIN(slot - first_slot, KEPT_SLOTS)];
            weigh_place(scan, block->slot_place[slot], by_place);
            for (size_t v = 0; v < VECTORS; v++)
                nearest[v] = floats_max(nearest[v], by_place[v]);
        }
        for (size_t slot = first_slot; slot < end_slot; slot++) {
            Floats *by_place = kept[MIN(slot - first_slot, KEPT_SLOTS)];
            if (by_place == kept[KEPT_SLOTS])
                weigh_place(scan, block->slot_place[slot], by_place);
            meet_slot(scan, slot, by_place, nearest, &gains);
        }
        const double rounding = 1 + gains.count * 0x1p-20;
        Floats sums = {0};
        for (; gains.count > 0; gains.count--) {
            const struct PatchGain *gain = &gains.items[gains.count - 1];
            for (size_t v = 0; v < VECTORS; v++)
                sums += ((const Floats *)gain->most)[v] * ((const Floats *)scan->words[gain->row].mean)[v];
            gains.of_row[gain->row] = 0;
        }
        for (size_t v = 0; v < VECTORS; v++)
            sums += nearest[v] * ((const Floats *)scan->share)[v];
        for (size_t lane = 0; lane < FLOATS; lane++)
            scan->query_halves[member] += sums[lane] * rounding;
    }
}
