// Boxes round unit vectors, with their faces along the three axes.
#pragma once

#include <stdbool.h>

#include "base/geodesy.h"

typedef struct Box {
    Vector3 low, high;
} Box;

static inline void box_extend(Box *box, Vector3 point) {
    box->low =
        (Vector3){point.x < box->low.x ? point.x : box->low.x, point.y < box->low.y ? point.y : box->low.y,
                  point.z < box->low.z ? point.z : box->low.z};
    box->high = (Vector3){point.x > box->high.x ? point.x : box->high.x,
                          point.y > box->high.y ? point.y : box->high.y,
                          point.z > box->high.z ? point.z : box->high.z};
}

static inline Box box_widened(Box box, double by) {
    const Vector3 step = {by, by, by};
    return (Box){vector_difference(box.low, step), vector_sum(box.high, step)};
}

// An arc stays within a quarter of its chord's square of that chord. This is that room, for every arc between
// two points of the box.
static inline double arc_room(Box box) {
    return vector_square(vector_difference(box.high, box.low)) / 4;
}

static inline Box box_with_arcs(Box box) {
    return box_widened(box, arc_room(box));
}

static inline double gap_on_axis(double before, double after) {
    const double gap = before > after ? before : after;
    return gap > 0 ? gap : 0;
}

// The square of the least distance between two boxes, which is 0 if they overlap.
static inline double box_gap_square(Box a, Box b) {
    const Vector3 before = vector_difference(a.low, b.high);
    const Vector3 after = vector_difference(b.low, a.high);
    return vector_square((Vector3){gap_on_axis(before.x, after.x), gap_on_axis(before.y, after.y),
                                   gap_on_axis(before.z, after.z)});
}
