// Coordinates as files spell them, and what makes a position valid.
#pragma once

#include "base/error.h"
#include "base/text.h"

// Whether a cell stands for no value: empty, NA, N/A, NaN or null.
bool is_missing(Text cell);

// Reads degrees: a decimal with a point or a comma, and perhaps a degree sign and one of the two
// `hemispheres`, "ns" or "ew".
Status degrees_parse(Text cell, const char *hemispheres, double *degrees, Error *error);

// Checks the ranges, and brings the longitude into -180 to 180.
Status position_check(double *lat, double *lon, Error *error);

// AIS reports "no fix" as latitude 91, and longitude 181.
static inline bool is_ais_no_fix(double lat) {
    return lat == 91;
}
