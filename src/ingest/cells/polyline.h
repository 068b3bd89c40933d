// Google's encoded polylines, such as _p~iF~ps|U_ulLnnqC. Each coordinate is a difference from the one
// before, in groups of five bits.
#pragma once

#include "ingest/cells/shape.h"

enum { USUAL_POLYLINE_DIGITS = 5, MOST_POLYLINE_DIGITS = 7 };

// Whether the cell has only a polyline's characters, and starts with a vertex that no word would spell.
bool looks_like_a_polyline(Text cell);

// Adds its vertices to the empty shape. Its coordinates have so many decimal digits.
Status polyline_parse(Text cell, unsigned digits, Shape *shape, Error *error);
