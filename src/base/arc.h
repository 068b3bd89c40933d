// The shorter way along the great circle between two unit vectors, which is how a line joins two points.
#pragma once

#include "base/geodesy.h"

// `from`, `ahead` and `aside` are unit vectors at right angles, and `ahead` is the direction at `from`.
typedef struct Arc {
    Vector3 from, to;
    Vector3 ahead, aside;
    double angle;
} Arc;

// Between antipodes every way is the shortest, and the arc takes the way over the North Pole.
static inline Arc arc_between(Vector3 from, Vector3 to) {
    const double cosine = vector_dot(from, to);
    // The shorter of these two vectors is exact, so the product keeps its digits.
    Vector3 aside = vector_cross(from, cosine > 0 ? vector_difference(to, from) : vector_sum(to, from));
    const double sine = sqrt(vector_square(aside));
    if (sine < 1e-15)
        aside = vector_cross(from, from.x == 0 && from.y == 0 ? (Vector3){1, 0, 0} : (Vector3){0, 0, 1});
    aside = vector_times(aside, 1 / sqrt(vector_square(aside)));
    return (Arc){from, to, vector_cross(aside, from), aside, atan2(sine, cosine)};
}

static inline Vector3 arc_point(const Arc *arc, double share) {
    const double angle = share * arc->angle;
    return share == 1 ? arc->to
                      : vector_sum(vector_times(arc->from, cos(angle)), vector_times(arc->ahead, sin(angle)));
}

// Below this squared chord, which is 128 km, the series in this file are right to a micrometre.
#define SHORT_ARC_SQUARE 4e-4

// The square of the angle of the arc between two unit vectors.
static inline double squared_angle(Vector3 from, Vector3 to) {
    const double square = vector_square(vector_difference(to, from));
    if (square < SHORT_ARC_SQUARE)
        return square * (1 + square * (1.0 / 12 + square * (1.0 / 90)));
    const double angle = metres_between(from, to) / EARTH_RADIUS_M;
    return angle * angle;
}

// sin(share * angle) / sin(angle), for a short arc.
static inline double short_arc_weight(double share, double angle_squared) {
    const double square = share * share;
    return share *
           (1 + (1 - square) * angle_squared * (1.0 / 6 + (7 - 3 * square) * angle_squared * (1.0 / 360)));
}

// As arc_point, but quicker for a single point of a short arc.
static inline Vector3 point_between(Vector3 from, Vector3 to, double angle_squared, double share) {
    if (angle_squared < SHORT_ARC_SQUARE)
        return vector_sum(vector_times(from, short_arc_weight(1 - share, angle_squared)),
                          vector_times(to, short_arc_weight(share, angle_squared)));
    const Arc arc = arc_between(from, to);
    return arc_point(&arc, share);
}
