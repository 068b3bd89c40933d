// The cells of a row that are kept as attributes.
#pragma once

#include "ingest/rows/rows.h"

// Where a table of attributes has no `keep`, its header gives the intake its columns.
Status row_attributes_read_header(Rows *rows, Error *error);

// Sets the point's `kept_row`.
Status row_attributes_of_point(Rows *rows, Point *point, Error *error);

// For a row of a table of attributes.
Status row_attributes_of_id(Rows *rows, Text id, Error *error);
