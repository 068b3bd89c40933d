// The float32 bound on a similarity, as query/arithmetic/sts.h sets it out.
#pragma once

#include "cpu/vector.h"
#include "cpu/word_rows.h"
#include "query/arithmetic/sts.h"

static inline Floats chord_squared(Floats dx, Floats dy, Floats dz) {
    return floats_multiply_add(dx, dx, floats_multiply_add(dy, dy, dz * dz));
}

// With this added, truncating a level rounds it up, and leaves 0 as it is.
#define ALL_BUT_1 (1 - 0x1p-24F)

// The coarse level at a chord of 0, in so many parts of a level. A level is added so that truncating rounds
// up.
static inline float top_level(const StsBound *bound, float parts) {
    return fminf((bound->space * bound->top + 1) * parts, 0x1p30F);
}

// A level before it is capped and rounded, which keep order. `by_words` is from multiply_words.
static inline Floats raw_level(const StsBound *bound, Floats square, Floats by_words) {
    const Floats higher = floats_multiply_add(square, floats_of(-bound->arc5), floats_of(-bound->arc3));
    const Floats series = floats_multiply_add(square, higher, floats_of(-bound->arc1));
    const Floats nearness = floats_multiply_add(floats_sqrt(square), series, floats_of(bound->top));
    const Floats clamped = floats_min(floats_max(nearness, floats_of(0)), floats_of(1));
    return floats_multiply_add(clamped, floats_of(bound->space), by_words);
}

static inline Ints rounded_level(const StsBound *bound, Floats raw) {
    return __builtin_convertvector(floats_min(raw + ALL_BUT_1, floats_of(bound->one)), Ints);
}

static inline Ints level_of(const StsBound *bound, Floats square, Floats by_words) {
    return rounded_level(bound, raw_level(bound, square, by_words));
}

// What some terms add to the levels of the first `width` columns. The rows are scaled by the bound's `text`.
SPECIALISED void multiply_words(const WordRows *rows, const Block *block, TermRange terms, Floats *by_words,
                                size_t width) {
    float zero = 0;
    __asm__("" : "+r"(zero)); // or GCC clears the sums with a slow string instruction
    UNROLLED
    for (size_t v = 0; v < width / FLOATS; v++)
        by_words[v] = floats_of(zero);
    for (size_t term = terms.first; term < terms.end; term++) {
        const Floats *weights = (const Floats *)weights_of(rows, block->term_word[term]);
        const Floats weight = floats_of((float)block->term_weight[term]);
        UNROLLED
        for (size_t v = 0; v < width / FLOATS; v++)
            by_words[v] = floats_multiply_add(weights[v], weight, by_words[v]);
    }
}
