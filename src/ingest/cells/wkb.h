// Well-known binary in hexadecimal, as PostGIS writes a geometry column. It may be ISO's or PostGIS's own
// form.
#pragma once

#include "ingest/cells/shape.h"

// Whether the cell starts as such a geometry does.
bool looks_like_wkb(Text cell);

// Adds the vertices of a point, a line, or several of either, to the empty shape.
Status wkb_parse(Text cell, Shape *shape, Error *error);
