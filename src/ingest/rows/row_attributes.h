// The cells of a row that are kept as attributes.
#pragma once

#include "ingest/rows/rows.h"

// Where a table of attributes has no `keep`, its header gives the intake its columns.
Status row_attributes_read_header(Rows *rows, Error *error);

// Finds a point's `kept_row`, where some columns are kept.
Status row_attributes_of_point(Rows *rows, uint32_t *kept_row, Error *error);

// For a row of a table of attributes.
Status row_attributes_of_id(Rows *rows, Text id, Error *error);
