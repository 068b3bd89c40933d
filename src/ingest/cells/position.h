// Coordinates as files spell them, and what makes a position valid.
#pragma once

#include "base/error.h"
#include "ingest/cells/missing.h"

// Reads degrees: a decimal with a point or a comma, and perhaps a degree sign and one of the two
// `hemispheres`, "ns" or "ew".
Status degrees_parse(Text cell, const char *hemispheres, double *degrees, Error *error);

// Finds the latitude and the longitude in one cell. Both may be missing.
Status position_split(Text cell, Text *lat, Text *lon, Error *error);

// Checks the ranges, and brings the longitude into -180 to 180. `swap_remedy` ends the message if the two
// seem to be swapped.
Status position_check(double *lat, double *lon, const char *swap_remedy, Error *error);
