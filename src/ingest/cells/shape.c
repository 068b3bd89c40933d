#include "ingest/cells/shape.h"

#include <math.h>

Status shape_add(Shape *shape, Vertex vertex, Error *error) {
    if (shape_is_full(shape))
        return FAIL(error, TRAJDB_BAD_INPUT, "the line is past the limit of 50 million points");
    vertex.number = shape->vertices_written++;
    return isnan(vertex.lat) ? TRAJDB_OK : ARRAY_PUSH(shape->vertices, vertex, error);
}

Status shape_add_coordinates(Shape *shape, const Coordinates *coordinates, Error *error) {
    Vertex vertex = {.time_us = TRAJDB_NO_TIME, .lat = coordinates->values[1], .lon = coordinates->values[0]};
    if (isnan(vertex.lat) != isnan(vertex.lon))
        return FAIL(error, TRAJDB_BAD_INPUT, "one coordinate is NaN, but the other is not");
    if (coordinates->count > 2 && isfinite(coordinates->values[coordinates->count - 1]))
        vertex.measure = coordinates->values[coordinates->count - 1];
    return shape_add(shape, vertex, error);
}

bool shape_measures_are_times(const Shape *shape) {
    bool has_time = false;
    for (size_t i = 0; i < shape->vertices.count; i++) {
        const double size = fabs(shape->vertices.items[i].measure);
        // Shapefiles write -1e38 and below for no measure.
        if ((size > 0 && size < 1e8) || size >= 1e19)
            return false;
        has_time |= size > 0;
    }
    return has_time;
}
