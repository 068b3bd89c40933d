// The words of some query slots, as dense rows of weights: what the float32 kernels multiply by.
#pragma once

#include "pack/block.h"

typedef struct WordRows {
    uint32_t *row_of; // each word; 0 for a row of zeros
    float *weights;   // [row][column]: the largest in the column
    size_t width, column_slots;
} WordRows;

// The room that `weights` needs.
size_t word_rows_floats(const Block *queries, size_t width, size_t column_slots);

// Gives each word of slots [first, end) a row. `row_of` must be all 0, as word_rows_clear leaves it.
void word_rows_fill(const WordRows *rows, const Block *queries, size_t first, size_t end);
void word_rows_clear(const WordRows *rows, const Block *queries, size_t first, size_t end);
