// The words of a pass of query slots, as dense rows of weights: what a scan through tables multiplies by.
#pragma once

#include "gpu/device_block.cuh"

// So many columns share one numbering of their words. A warp covers a sheet, four columns to a thread.
constexpr unsigned THREAD_COLUMNS = 4;
constexpr unsigned SHEET_COLUMNS = WARP * THREAD_COLUMNS;

// Slots [first, end) of the queries.
struct Pass {
    uint32_t first, end;

    __host__ __device__ uint32_t slots() const {
        return end - first;
    }
};

struct WordRows {
    uint32_t *row_of; // [sheet][word]; row 0 is all zeros
    float *weights;   // [row][column of the sheet]
    uint32_t *rows_used;
};

// What the rows of so many sheets may need.
size_t word_rows_bytes(const Block &queries, size_t sheets);

// The queries and `memory` are on the device.
Status compute_word_rows(const Block &queries, Pass pass, char *memory, WordRows *rows, Error *error);
