// Positions on the sphere that all distances are measured on.
#pragma once

#include <math.h>

#include "base/shared.h"

#define EARTH_RADIUS_M 6371008.8
// The shortest length that a parameter may have.
#define MIN_LENGTH_M 0.001

// From within 360 degrees of 0 to within 180. Where it can, this subtracts in decimal, so that 200.1 gives
// the very double that -159.9 does.
static inline double wrap_longitude(double lon) {
    if (fabs(lon) <= 180)
        return lon;
    const double turn = copysign(360, lon);
    const double billionths = rint(lon * 1e9);
    return billionths / 1e9 == lon ? (billionths - turn * 1e9) / 1e9 : lon - turn;
}

typedef struct Vector3 {
    double x, y, z;
} Vector3;

static inline Vector3 unit_vector(double lat_degrees, double lon_degrees) {
    const double lat = lat_degrees * (M_PI / 180);
    const double lon = lon_degrees * (M_PI / 180);
    const Vector3 unit = {cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat)};
    return unit;
}

static inline Vector3 vector_sum(Vector3 a, Vector3 b) {
    const Vector3 sum = {a.x + b.x, a.y + b.y, a.z + b.z};
    return sum;
}

SHARED_INLINE Vector3 vector_difference(Vector3 a, Vector3 b) {
    const Vector3 difference = {a.x - b.x, a.y - b.y, a.z - b.z};
    return difference;
}

SHARED_INLINE double vector_square(Vector3 v) {
    return v.x * v.x + v.y * v.y + v.z * v.z;
}

static inline double vector_dot(Vector3 a, Vector3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector3 vector_cross(Vector3 a, Vector3 b) {
    const Vector3 cross = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return cross;
}

static inline Vector3 vector_times(Vector3 v, double factor) {
    const Vector3 product = {v.x * factor, v.y * factor, v.z * factor};
    return product;
}

// These two give the degrees of the position that a vector of any length points to.
static inline double latitude_of(Vector3 v) {
    return atan2(v.z, hypot(v.x, v.y)) * (180 / M_PI);
}

static inline double longitude_of(Vector3 v) {
    return atan2(v.y, v.x) * (180 / M_PI);
}

// The straight distance between two unit vectors that are so far apart along the sphere.
static inline double chord_of_metres(double metres) {
    return 2 * sin(fmin(metres / EARTH_RADIUS_M, M_PI) / 2);
}

// Along the sphere, between unit vectors.
static inline double metres_between(Vector3 a, Vector3 b) {
    return 2 * EARTH_RADIUS_M *
           atan2(sqrt(vector_square(vector_difference(a, b))), sqrt(vector_square(vector_sum(a, b))));
}

// Below a chord of 128 km, three terms of the arc's series are right to a micrometre, and far quicker.
static inline double metres_of_step(Vector3 from, Vector3 to) {
    const double square = vector_square(vector_difference(from, to));
    return square < 4e-4 ? EARTH_RADIUS_M * sqrt(square) * (1 + square * (1.0 / 24 + square * (3.0 / 640)))
                         : metres_between(from, to);
}
