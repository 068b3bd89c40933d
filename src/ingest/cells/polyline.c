#include "ingest/cells/polyline.h"

#include <math.h>

enum { FIRST_CHARACTER = '?', LAST_CHARACTER = '~', GOES_ON = 32, GROUP_BITS = 5, MOST_GROUPS = 7 };

// False if the text ends first, or the number is too long to be a coordinate.
static bool take_difference(Text *rest, int64_t *difference) {
    uint64_t bits = 0;
    for (size_t i = 0; i < MIN(rest->length, MOST_GROUPS); i++) {
        const unsigned group = (unsigned)(rest->bytes[i] - FIRST_CHARACTER);
        bits |= (uint64_t)(group % GOES_ON) << GROUP_BITS * i;
        if (group < GOES_ON) {
            *difference = bits & 1 ? ~(int64_t)(bits >> 1) : (int64_t)(bits >> 1);
            *rest = text_between(rest->bytes + i + 1, text_end(*rest));
            return true;
        }
    }
    return false;
}

// A vertex of under five characters would lie within a few hundred metres of 0,0.
bool looks_like_a_polyline(Text cell) {
    for (size_t i = 0; i < cell.length; i++)
        if (cell.bytes[i] < FIRST_CHARACTER || cell.bytes[i] > LAST_CHARACTER)
            return false;
    Text rest = cell;
    int64_t lat = 0;
    int64_t lon = 0;
    return take_difference(&rest, &lat) && take_difference(&rest, &lon) && cell.length - rest.length >= 5;
}

Status polyline_parse(Text cell, unsigned digits, Shape *shape, Error *error) {
    const double units = pow(10, digits);
    int64_t lat = 0;
    int64_t lon = 0;
    shape->is_line = true;
    for (Text rest = cell; rest.length > 0;) {
        int64_t north = 0;
        int64_t east = 0;
        if (!take_difference(&rest, &north) || !take_difference(&rest, &east))
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "the encoded polyline '%s' is cut short, or has lost or doubled a backslash",
                        excerpt(cell).string);
        lat += north;
        lon += east;
        const Vertex vertex = {
            .time_us = TRAJDB_NO_TIME, .lat = (double)lat / units, .lon = (double)lon / units};
        if (fabs(vertex.lat) > 90 || fabs(vertex.lon) > 180)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "the encoded polyline '%s' leaves the globe; if it has 6 digits, as Valhalla's have, "
                        "give ⟦polyline_digits=6⟧",
                        excerpt(cell).string);
        TRY(shape_add(shape, vertex, error));
    }
    return TRAJDB_OK;
}
