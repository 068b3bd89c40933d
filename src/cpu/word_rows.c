#include "cpu/word_rows.h"

#include <string.h>

#include "base/array.h"

size_t word_rows_floats(const Block *queries, size_t width, size_t column_slots) {
    return (1 + MIN(width * column_slots * queries->longest_vector, queries->word_count)) * width;
}

void word_rows_fill(const WordRows *rows, const Block *queries, size_t first, size_t end) {
    const size_t row_bytes = rows->width * sizeof *rows->weights;
    uint32_t row_count = 0;
    memset(rows->weights, 0, row_bytes);
    for (size_t slot = first; slot < end; slot++) {
        const TermRange terms = terms_at(queries, queries->slot_place[slot]);
        for (size_t term = terms.first; term < terms.end; term++) {
            uint32_t *row = &rows->row_of[queries->term_word[term]];
            if (*row == 0) {
                *row = ++row_count;
                memset(rows->weights + *row * rows->width, 0, row_bytes);
            }
            float *weight = &rows->weights[*row * rows->width + (slot - first) / rows->column_slots];
            *weight = MAX(*weight, (float)queries->term_weight[term]);
        }
    }
}

void word_rows_clear(const WordRows *rows, const Block *queries, size_t first, size_t end) {
    for (size_t slot = first; slot < end; slot++) {
        const TermRange terms = terms_at(queries, queries->slot_place[slot]);
        for (size_t term = terms.first; term < terms.end; term++)
            rows->row_of[queries->term_word[term]] = 0;
    }
}
