// An ignored column must not be one that changes the meaning of those that are used. This watches the ignored
// columns that could, and at the end of the file asks the user about any that still seems to.
#pragma once

#include "ingest/rows/row_cells.h"

// For each row that gives a point, after its time has been read.
Status row_doubts_watch(Rows *rows, Error *error);

Status row_doubts_finish(const Rows *rows, Error *error);

void row_doubts_free(Rows *rows);
