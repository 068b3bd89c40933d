// How a table's cell spells a point or a line.
#pragma once

#include "ingest/cells/shape.h"

// Reads WKT's POINT, LINESTRING, MULTIPOINT or MULTILINESTRING, the same as hexadecimal WKB, [lon,lat] or
// [[lon,lat],...]. The vertices have no times.
Status geometry_parse(Text cell, Shape *shape, Error *error);
