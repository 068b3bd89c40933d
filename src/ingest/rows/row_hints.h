// Samples the ignored columns of a command's first file, to suggest what `keep` and `text` could take.
#pragma once

#include "ingest/rows/rows.h"

// Tells whether the sample takes the row with this number, counted from 1.
bool row_is_sampled(const Rows *rows, uint64_t number);

// For the row in hand, which belongs to the trajectory with this id.
Status row_hints_sample(Rows *rows, Text id, Error *error);

// Gives the intake its lists of candidates.
Status row_hints_finish(Rows *rows, Error *error);

void row_hints_free(RowHints *hints);
