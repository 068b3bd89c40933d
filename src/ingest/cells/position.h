// Coordinates as files spell them, and what makes a position valid.
#pragma once

#include "base/error.h"
#include "base/geodesy.h"
#include "base/number.h"
#include "ingest/cells/missing.h"

// Reads degrees: a decimal with a point or a comma, and perhaps a degree sign and one of the two
// `hemispheres`, "ns" or "ew".
Status degrees_parse_decorated(Text cell, const char *hemispheres, double *degrees, Error *error);

// The same, but quicker for a plain number.
static inline Status degrees_parse(Text cell, const char *hemispheres, double *degrees, Error *error) {
    return number_scan_coordinate(cell.bytes, cell.length, degrees) ||
                   (number_scan(cell.bytes, text_end(cell), degrees) == text_end(cell) && isfinite(*degrees))
               ? TRAJDB_OK
               : degrees_parse_decorated(cell, hemispheres, degrees, error);
}

// Finds the latitude and the longitude in one cell. Both may be missing.
Status position_split(Text cell, Text *lat, Text *lon, Error *error);

// Fails with the likeliest reason why a position is out of range. `swap_remedy` ends the message if the two
// seem to be swapped.
Status position_refuse(double lat, double lon, const char *swap_remedy, Error *error);

// Checks the ranges, and brings the longitude into -180 to 180.
static inline Status position_check(double *lat, double *lon, const char *swap_remedy, Error *error) {
    if (fabs(*lat) > 90 || fabs(*lon) > 360)
        return position_refuse(*lat, *lon, swap_remedy, error);
    // Adding zero turns -0 into 0, so that equal positions have equal bits.
    *lon = wrap_longitude(*lon) + 0.0;
    *lat += 0.0;
    return TRAJDB_OK;
}
