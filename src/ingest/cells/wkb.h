// Well-known binary, in ISO's form or in PostGIS's own.
#pragma once

#include "ingest/cells/geometry.h"

// Whether the cell starts as such a geometry does in hexadecimal, which is how PostGIS prints it.
bool looks_like_wkb(Text cell);

// Adds the vertices of a point, a line, or several of either, to the empty shape. The cell has the bytes
// themselves, or hexadecimal.
Status wkb_parse(Text cell, GeometryRules rules, Shape *shape, Error *error);
