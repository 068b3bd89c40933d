// Points and lines, and how a table's cell spells them.
#pragma once

#include "base/array.h"
#include "base/text.h"

typedef struct Vertex {
    int64_t time_us;
    double lat, lon;
} Vertex;

// One point, a line, or with no vertices no fix. Zeroed, it is that.
typedef struct Shape {
    ARRAY(Vertex) vertices;
    bool is_line;
} Shape;

// Fails past the limit on a trajectory's points.
Status shape_add(Shape *shape, Vertex vertex, Error *error);

// Reads WKT's POINT, LINESTRING or MULTILINESTRING, [lon,lat] or [[lon,lat],...]. The vertices have no times.
Status geometry_parse(Text cell, Shape *shape, Error *error);
