// A row's latitude and longitude, with whatever else in the file changes their meaning: a unit, a hemisphere
// or a reference system.
#pragma once

#include "ingest/rows/row_cells.h"

Status row_positions_read_heading(Rows *rows, Heading heading, Error *error);

// Sets the point's position, unless `*has_fix` becomes false.
Status row_position(Rows *rows, Text lat, Text lon, Point *point, bool *has_fix, Error *error);

// Whether this is AIS's way to say that there is no fix.
bool row_position_is_no_fix(Rows *rows, double lat, double lon);

// Fails if the row names a reference system that is not like WGS 84.
Status row_check_system(const Rows *rows, Error *error);

// Reads N, South, SW and the like, as 1 for north or east, -1 for south or west, and otherwise 0.
bool hemispheres_parse(Text cell, int sides[AXES]);

// Takes in what a piece of the table has seen.
void row_positions_join(RowPositions *positions, const RowPositions *piece);

// At the end of the file: refuses or warns of what all the positions together make doubtful.
Status row_positions_finish(const Rows *rows, Error *error);
