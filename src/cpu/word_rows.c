#include "cpu/word_rows.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

static size_t floats_per_row(const WordRows *rows) {
    return round_up(rows->is_short ? rows->width / 2 : rows->width, ROW_STEP);
}

size_t word_rows_floats(const Block *queries, const WordRows *rows) {
    const size_t terms = rows->width * rows->column_slots * queries->longest_vector;
    return (1 + MIN(terms, queries->word_count)) * floats_per_row(rows);
}

static void raise_weight(const WordRows *rows, float *row, size_t column, double weight) {
    if (rows->is_short) {
        int16_t *kept = (int16_t *)row + column;
        // Only the margin for very long labels can take a weight past 16 bits, and whole numbers need no
        // margin.
        const double scaled = fmin(ceil(weight * LEVEL_PARTS * 0x1p16 / SHORT_PLACE_WEIGHT), INT16_MAX);
        *kept = (int16_t)fmax(*kept, scaled);
    } else {
        row[column] = MAX(row[column], (float)weight);
    }
}

void word_rows_fill(const WordRows *rows, const Block *queries, size_t first, size_t end, double scale) {
    const size_t row_floats = floats_per_row(rows);
    uint32_t row_count = 0;
    memset(rows->weights, 0, row_floats * sizeof(float));
    for (size_t slot = first; slot < end; slot++)
        prefetch_terms(queries, terms_at(queries, queries->slot_place[slot]));
    for (size_t slot = first, column = 0; slot < end; slot++) {
        const TermRange terms = terms_at(queries, queries->slot_place[slot]);
        column += slot == first + (column + 1) * rows->column_slots;
        for (size_t term = terms.first; term < terms.end; term++) {
            const uint32_t word = queries->term_word[term];
            if (rows->row_of[word] == 0) {
                rows->row_of[word] = (uint32_t)(++row_count * row_floats / ROW_STEP);
                memset(weights_of(rows, word), 0, row_floats * sizeof(float));
            }
            raise_weight(rows, weights_of(rows, word), column, queries->term_weight[term] * scale);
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
