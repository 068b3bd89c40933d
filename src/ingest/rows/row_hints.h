// Samples the ignored columns of a command's first file, to suggest what `keep` and `text` could take.
#pragma once

#include "ingest/rows/rows.h"

// Tells whether the sample takes the row with this number, counted from 1.
static inline bool row_is_sampled(const Rows *rows, uint64_t number) {
    // Interleaved movers need some thousand rows before each has come again.
    enum { MOST_ROWS = 4000, MOST_CELLS = 100000 };
    return !rows->intake->has_hints && !rows->is_a_piece && number <= MOST_ROWS &&
           (number <= ROWS_SAMPLED || number * strings_count(&rows->columns.names) <= MOST_CELLS);
}

// For the row in hand, if it is sampled. It belongs to the trajectory with this id.
Status row_hints_sample(Rows *rows, Text id, Error *error);

// Gives the intake its lists of candidates.
Status row_hints_finish(Rows *rows, Error *error);

void row_hints_free(RowHints *hints);
