// What a map keeps of each point besides its position.
#pragma once

#include "cli/output.h"

typedef enum PointColumn { POINT_TIME, POINT_KEYWORDS, POINT_TEXT, POINT_COLUMNS } PointColumn;

// Whether any point has a value. A shape with no id has none.
bool point_column_is_used(PointColumn column, const trajdb_trajectory *shape);

// As a member that follows others, up to its value.
void write_point_column_name(const Output *output, PointColumn column);

void write_point_cell(const Output *output, PointColumn column, const trajdb_trajectory *shape, size_t point);
