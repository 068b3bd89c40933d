// The part of a short arc that lies within some distance of a centre.
#pragma once

#include <stdbool.h>

#include "base/arc.h"
#include "base/array.h"

// Longer arcs are cut into equal parts. Over this angle, which is 64 km, two great circles bend towards each
// other by at most 1/80,000 of their distance. So they may be treated as straight lines are in a plane.
#define SHORT_ARC_ANGLE 0.01

// The radius of a disc is at most this, so that every point of it is less than 45 degrees from an arc that
// meets it.
#define LARGEST_DISC_M 4e6

// A point of a short arc is `from + share * tangent * ahead`, as seen from the Earth's centre.
typedef struct ShortArc {
    Arc arc;
    double tangent;
} ShortArc;

static inline size_t short_arcs_in(const Arc *arc) {
    return (size_t)(arc->angle / SHORT_ARC_ANGLE) + 1;
}

static inline ShortArc short_arc_of(const Arc *whole, size_t number, size_t count) {
    const Arc arc = count == 1 ? *whole
                               : arc_between(arc_point(whole, (double)number / (double)count),
                                             arc_point(whole, (double)(number + 1) / (double)count));
    return (ShortArc){arc, tan(arc.angle) + 1e-300};
}

typedef struct Radius {
    double chord, sine, cosine;
} Radius;

static inline Radius radius_of(double metres) {
    return (Radius){chord_of_metres(metres), sin(metres / EARTH_RADIUS_M), cos(metres / EARTH_RADIUS_M)};
}

// Shares of a short arc. It is empty if `low` is above `high`.
typedef struct Span {
    double low, high;
} Span;

static inline bool span_is_empty(Span span) {
    return span.low > span.high;
}

// The ends are tested by their chords, so that two arcs agree about the point that they share.
static inline Span span_in_disc(const ShortArc *arc, Vector3 centre, const Radius *radius) {
    const Vector3 offset = vector_difference(centre, arc->arc.from);
    const double from_square = vector_square(offset);
    const bool has_from = from_square <= radius->chord * radius->chord;
    const bool has_to =
        vector_square(vector_difference(centre, arc->arc.to)) <= radius->chord * radius->chord;
    if (has_from && has_to)
        return (Span){0, 1};
    const double outwards = 1 - from_square / 2;
    const double ahead = vector_dot(offset, arc->arc.ahead);
    const double aside = vector_dot(offset, arc->arc.aside);
    const double room = radius->sine * radius->sine - aside * aside;
    if (!has_from && !has_to && (room < 0 || ahead <= 0 || ahead >= outwards * arc->tangent))
        return (Span){1, 0};
    // These are the roots of a quadratic in the share.
    const double half = radius->cosine * sqrt(MAX(room, 0));
    const double scale = 1 / ((radius->cosine * radius->cosine - ahead * ahead) * arc->tangent);
    const double low = (outwards * ahead - half) * scale;
    const double high = (outwards * ahead + half) * scale;
    return (Span){has_from ? 0 : MIN(MAX(low, 0), 1), has_to ? 1 : MIN(MAX(high, 0), 1)};
}

// The share of the arc's angle at which it is closest to a centre that it comes near. Within a few
// micrometres of an end, that is the end.
static inline double closest_share(const Arc *arc, Vector3 centre) {
    const double angle =
        atan2(vector_dot(vector_difference(centre, arc->from), arc->ahead), vector_dot(centre, arc->from));
    return MIN(angle, arc->angle) < 1e-12 ? 0 : angle > arc->angle - 1e-12 ? 1 : angle / arc->angle;
}
