// An ignored column must not be one that changes the meaning of those that are used. This watches the ignored
// columns that could, and at the end of the file asks the user about any that still seems to.
#pragma once

#include "ingest/rows/row_cells.h"

// For each row that gives a point, after its time has been read.
Status row_doubts_watch(Rows *rows, Error *error);

// Whether a verdict may yet depend on the signs or the fractions of the coordinates.
bool row_doubts_need_positions(const Rows *rows);

// Gives a piece of the table the same watches, and then takes in what they have seen.
Status row_doubts_fork(const Rows *rows, Rows *piece, Error *error);
Status row_doubts_join(Rows *rows, const Rows *piece, Error *error);

Status row_doubts_finish(const Rows *rows, Error *error);

void row_doubts_free(Rows *rows);
