// The words of some query slots, as dense rows of weights: what the kernels for levels multiply by.
#pragma once

#include "pack/block.h"

typedef struct WordRows {
    uint32_t *row_of; // each word, as its start in ROW_STEPs; 0 for a row of zeros
    float *weights;   // [row][column]
    size_t width;
    size_t column_slots; // a column has the largest weight among so many consecutive slots
    bool is_short;       // the weights are whole numbers of 16 bits
} WordRows;

enum { ROW_STEP = 16 }; // a row takes a multiple of so many floats

// A weight of 16 bits is multiplied by that of a place, which is scaled by SHORT_PLACE_WEIGHT, and the upper
// half of the product counts in parts of a coarse level.
enum { LEVEL_PART_BITS = 6, LEVEL_PARTS = 1 << LEVEL_PART_BITS, SHORT_PLACE_WEIGHT = INT16_MAX - 1 };

static inline float *weights_of(const WordRows *rows, uint32_t word) {
    return rows->weights + (size_t)rows->row_of[word] * ROW_STEP;
}

static inline void prefetch_terms(const Block *block, TermRange terms) {
    __builtin_prefetch(block->term_word + terms.first);
    __builtin_prefetch(block->term_weight + terms.first);
    __builtin_prefetch(block->term_weight + terms.end);
}

// The room that `weights` needs.
size_t word_rows_floats(const Block *queries, const WordRows *rows);

// Gives each word of slots [first, end) a row of its weights times `scale`. `row_of` must be all 0, as
// word_rows_clear leaves it.
void word_rows_fill(const WordRows *rows, const Block *queries, size_t first, size_t end, double scale);
void word_rows_clear(const WordRows *rows, const Block *queries, size_t first, size_t end);
