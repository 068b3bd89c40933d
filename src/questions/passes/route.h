// A route as a chain of short arcs, in one direction.
#pragma once

#include "query/measures/measure.h"
#include "questions/located.h"
#include "questions/passes/disc.h"

// Zeroed, it is empty and valid. A route of one point has no arcs.
typedef struct Route {
    Direction direction;
    Vector3 first, last;
    ARRAY(ShortArc) arcs;
} Route;

// Replaces the route by the line through the points. With DIRECTION_OPPOSITE it goes from the last to the
// first.
Status route_make(Route *route, const Located *points, Direction direction, Error *error);
