// A row's time: from one cell or several, in the unit and the zone that the file gives.
#pragma once

#include "ingest/rows/row_cells.h"

Status row_times_read_heading(Rows *rows, Heading heading, Error *error);

// Leaves `*time_us` as it is if the row has no time. The result may be pending: see time_column.h.
Status row_time(Rows *rows, int64_t *time_us, Error *error);

// For a row that gives no point. Its date may still be the one that decides the order of day and month.
Status row_time_notice(Rows *rows, Error *error);

// Gives times to a shape that has none: from the row's time and --interval, or from its measures.
Status row_times_of_shape(Rows *rows, Shape *shape, Error *error);

// Takes in what a piece of the table has seen, after `lines_before` lines.
void row_times_join(RowTimes *times, const RowTimes *piece, uint64_t lines_before);

// At the end of the file: refuses times that may well mean something other than what they were read as.
Status row_times_check(const Rows *rows, Error *error);

Status row_times_give_notes(Rows *rows, Error *error);
