// How a table's cell spells a point or a line.
#pragma once

#include "ingest/cells/shape.h"

typedef struct GeometryRules {
    unsigned polyline_digits;
    bool ignores_system; // since the user has named the reference system
} GeometryRules;

// Reads WKT's POINT, LINESTRING, MULTIPOINT or MULTILINESTRING, the same as WKB or hexadecimal WKB,
// [lon,lat], [[lon,lat],...] or an encoded polyline. The vertices have no times.
Status geometry_parse(Text cell, GeometryRules rules, Shape *shape, Error *error);
