// The float32 bound on a similarity, as query/arithmetic/sts.h sets it out.
#pragma once

#include "cpu/vector.h"
#include "cpu/word_rows.h"
#include "query/arithmetic/sts.h"

static inline Floats chord_squared(Floats dx, Floats dy, Floats dz) {
    return floats_multiply_add(dx, dx, floats_multiply_add(dy, dy, dz * dz));
}

static inline Ints level_of(const StsBound *bound, Floats square, Floats dot) {
    const Floats higher = floats_multiply_add(square, floats_of(-bound->arc5), floats_of(-bound->arc3));
    const Floats series = floats_multiply_add(square, higher, floats_of(-bound->arc1));
    const Floats nearness = floats_multiply_add(floats_sqrt(square), series, floats_of(bound->top));
    const Floats clamped = floats_min(floats_max(nearness, floats_of(0)), floats_of(1));
    // With all but 1 added, truncating rounds up, and leaves 0 as it is.
    const Floats raised = floats_multiply_add(dot, floats_of(bound->text), floats_of(1 - 0x1p-24F));
    const Floats level = floats_multiply_add(clamped, floats_of(bound->space), raised);
    return __builtin_convertvector(floats_min(level, floats_of(bound->one)), Ints);
}

// The dot products of some terms with each column. `width` is that of the rows.
SPECIALISED void multiply_words(const WordRows *rows, const Block *block, TermRange terms, Floats *dot,
                                size_t width) {
    UNROLLED
    for (size_t v = 0; v < width / FLOATS; v++)
        dot[v] = floats_of(0);
    for (size_t term = terms.first; term < terms.end; term++) {
        const Floats *weights =
            (const Floats *)(rows->weights + rows->row_of[block->term_word[term]] * width);
        const Floats weight = floats_of((float)block->term_weight[term]);
        UNROLLED
        for (size_t v = 0; v < width / FLOATS; v++)
            dot[v] = floats_multiply_add(weights[v], weight, dot[v]);
    }
}
