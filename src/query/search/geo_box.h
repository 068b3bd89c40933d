// A box between two meridians and two parallels, as the filters take it.
#pragma once

#include "base/geodesy.h"
#include "base/summary.h"

// In degrees, with the edges included. A west above the east crosses 180 degrees.
typedef struct GeoBox {
    double west, south, east, north;
} GeoBox;

bool geo_box_holds(const GeoBox *box, double lat, double lon);

// The box round the unit vectors of all that a GeoBox holds, with room for a summary's error.
Box geo_box_hull(const GeoBox *box);

// Tells whether the points of a track, or with `by_line` its line, may meet the hull.
bool summary_may_meet(const Summary *summary, const Box *hull, bool by_line);

// Tells whether the shorter great-circle arc between two unit vectors meets an edge of the box.
bool arc_meets_edge(const GeoBox *box, const Box *hull, Vector3 from, Vector3 to);
