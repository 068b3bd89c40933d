// How far along a route a track can have come, while the track is followed arc by arc.
//
// This is the free-space diagram of Alt and Godau (1995), one column at a time and only where it can be
// reached. Each way through it carries a label, which is the number of the visit to the route's first point
// in which the way began. Where two ways meet, the later label goes on. docs/internals/questions.md has a
// drawing.
#pragma once

#include "questions/passes/route.h"

// From this share of an arc on, some way with this label arrives.
typedef struct Arrival {
    double share;
    uint32_t label;
    uint32_t route_arc; // that the share is of, or NO_NUMBER for the track's arc
} Arrival;

// Zeroed, it is empty and valid.
typedef struct Frontier {
    ARRAY(Arrival) at_point,
        at_next_point;        // on the arcs of the route, in order, while the track is at a point
    ARRAY(Arrival) along_arc; // on the track's arc, while the route is at a point
} Frontier;

// Makes room for a route, and leaves nothing reached.
Status frontier_start(Frontier *frontier, const Route *route, Error *error);

static inline bool frontier_is_empty(const Frontier *frontier) {
    return frontier->at_point.count == 0;
}

static inline void frontier_clear(Frontier *frontier) {
    frontier->at_point.count = 0;
}

// Moves the track along its next arc. New ways with the label begin in `start`, which is the part of the arc
// near the route's first point. Returns the latest label that comes to the route's last point, or NO_NUMBER.
uint32_t frontier_advance(Frontier *frontier, const Route *route, const Radius *radius, const ShortArc *arc,
                          Span start, uint32_t label);

void frontier_free(Frontier *frontier);
