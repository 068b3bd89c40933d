// A point or a line, as a reader finds it.
#pragma once

#include "base/tracks.h"

typedef struct Vertex {
    int64_t time_us;
    double lat, lon;
    double measure;  // the last coordinate after the position, or 0; it may be a height or a time
    uint32_t number; // in its line as written, where vertices with no fix count too
} Vertex;

// One point, a line, or with no vertices no fix. Zeroed, it is that.
typedef struct Shape {
    ARRAY(Vertex) vertices;
    uint32_t vertices_written;
    bool is_line;
} Shape;

// Longitude, latitude, and perhaps a height and a measure.
typedef struct Coordinates {
    double values[4];
    size_t count;
} Coordinates;

static inline void shape_clear(Shape *shape) {
    shape->vertices.count = shape->vertices_written = 0;
    shape->is_line = false;
}

static inline bool shape_is_full(const Shape *shape) {
    return shape->vertices_written == MAX_TRACK_POINTS;
}

// Numbers the vertex and adds it, unless its position is NaN. Fails if the shape is full.
Status shape_add(Shape *shape, Vertex vertex, Error *error);

// The same, with no time. Fails too if only one half of the position is NaN.
Status shape_add_coordinates(Shape *shape, const Coordinates *coordinates, Error *error);

// Whether the measures are Unix times: some are 1e8 or more, which no height is, and the others are 0.
bool shape_measures_are_times(const Shape *shape);
