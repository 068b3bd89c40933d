// Brings a few rows' places into the L1 cache, for the kernels that work out coarse levels.
#pragma once

#include <float.h>

#include "cpu/kernels.h"
#include "cpu/vector.h"

// It is far more than any scaled offset, and its square fits in float32.
#define FAR_OFFSET 1e18F

typedef struct Staged {
    float x[STAGED_PLACES], y[STAGED_PLACES], z[STAGED_PLACES]; // scaled offsets from the block's centre
    TermRange terms[STAGED_PLACES];
    size_t count;
} Staged;

static inline void stage_places(Staged *staged, const GroupScan *table, size_t first) {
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
static inline void stage_shared_rows(Staged *staged, const GroupScan *table, size_t first) {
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

// It is never 0, which has no inverse root.
static inline Floats square_from(const Floats *x, const Floats *y, const Floats *z, const float *here) {
    const Floats dx = here[0] - *x; // in this order, the subtraction can read memory itself
    const Floats dy = here[1] - *y;
    const Floats dz = here[2] - *z;
    return floats_multiply_add(dx, dx,
                               floats_multiply_add(dy, dy, floats_multiply_add(dz, dz, floats_of(FLT_MIN))));
}

// Neighbouring places mostly have neighbouring terms.
static inline void prefetch_later_terms(const Block *block, TermRange terms) {
    __builtin_prefetch(block->term_weight + terms.first + 256);
    __builtin_prefetch(block->term_word + terms.first + 256);
}
