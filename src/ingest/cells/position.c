#include "ingest/cells/position.h"

static bool read_decimal(Text text, double *value) {
    char copy[64];
    const char *comma = memchr(text.bytes, ',', text.length);
    if (comma && text.length <= sizeof copy) {
        memcpy(copy, text.bytes, text.length);
        copy[comma - text.bytes] = '.';
        text.bytes = copy;
    }
    return number_scan(text.bytes, text_end(text), value) == text_end(text);
}

static bool read_decorated(Text text, const char *hemispheres, double *degrees) {
    text = text_trim(text);
    const char *hemisphere =
        text.length > 0 ? memchr(hemispheres, ascii_lower(text.bytes[text.length - 1]), 2) : NULL;
    if (hemisphere)
        text = text_trim((Text){text.bytes, text.length - 1});
    text_take_suffix(&text, "\u00B0");
    const bool minus = text_take_prefix(&text, "\u2212") || text_take_prefix(&text, "-");
    // "-73.9W" could mean either side.
    if (!read_decimal(text, degrees) || signbit(*degrees) || (minus && hemisphere))
        return false;
    if (minus || hemisphere == hemispheres + 1)
        *degrees = -*degrees;
    return true;
}

Status degrees_parse_decorated(Text cell, const char *hemispheres, double *degrees, Error *error) {
    if (read_decorated(cell, hemispheres, degrees) && isfinite(*degrees))
        return TRAJDB_OK;
    if (cell.length == 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "the cell is empty, but the other coordinate is not");
    return FAIL(error, TRAJDB_BAD_INPUT, "'%s' is not a number of decimal degrees", excerpt(cell).string);
}

static bool is_degrees(Text text, const char *hemispheres) {
    double degrees = 0;
    return read_decorated(text, hemispheres, &degrees);
}

// A comma may be a decimal one, and a space may stand before a hemisphere. So every cut is tried, and only
// one may fit.
Status position_split(Text cell, Text *lat, Text *lon, Error *error) {
    enum { LONGEST_POSITION = 128 };
    Text inner = text_trim(cell);
    if (text_take_prefix(&inner, "("))
        text_take_suffix(&inner, ")");
    else if (text_take_prefix(&inner, "["))
        text_take_suffix(&inner, "]");
    *lat = *lon = text_of("");
    if (is_missing(inner))
        return TRAJDB_OK;
    size_t fits = 0;
    for (const char *at = inner.bytes; at < text_end(inner) && inner.length <= LONGEST_POSITION; at++) {
        const Text before = text_trim(text_between(inner.bytes, at));
        const Text after = text_trim(text_between(at + 1, text_end(inner)));
        // In "1, 2" the cut is at the comma, and in "1  2" at the first space.
        const bool is_cut = *at == ',' || *at == ';' ||
                            (*at == ' ' && text_end(before) == at && !strchr(",;", at[-(at > inner.bytes)]) &&
                             !(after.length > 0 && after.bytes[0] == ','));
        if (is_cut && ((is_missing(before) && is_missing(after)) ||
                       (is_degrees(before, "ns") && is_degrees(after, "ew")))) {
            *lat = before;
            *lon = after;
            fits++;
        }
    }
    if (fits == 1)
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT,
                fits == 0
                    ? "'%s' is not a latitude and then a longitude, as in 40.7,-73.9; for WKT use ⟦geometry⟧"
                    : "'%s' can be cut into a latitude and a longitude in several ways; use decimal points",
                excerpt(cell).string);
}

// NMEA writes 47 degrees and 6 minutes as 4706.0.
static bool could_be_nmea(double value, double most_degrees) {
    return fabs(value) <= 100 * most_degrees && fmod(fabs(value), 100) < 60;
}

Status position_refuse(double lat, double lon, const char *swap_remedy, Error *error) {
    const bool is_far_out = fabs(lat) > 1000 || fabs(lon) > 1000;
    if ((fabs(lat) > 180 || fabs(lon) > 1000) && could_be_nmea(lat, 90) && could_be_nmea(lon, 180))
        return FAIL(
            error, TRAJDB_BAD_INPUT,
            "latitude %.10g and longitude %.10g are out of range; if they are degrees and minutes, as NMEA "
            "writes them, convert them to decimal degrees: 4706.0 is 47.1",
            lat, lon);
    if (is_far_out || (fabs(lat) > 360 && fabs(lon) > 360))
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "latitude %.10g and longitude %.10g are out of range; if they are projected metres, "
                    "give their system as in ⟦crs=EPSG:32633⟧",
                    lat, lon);
    if (fabs(lat) > 90 && fabs(lat) <= 360 && fabs(lon) <= 90)
        return FAIL(error, TRAJDB_BAD_INPUT, "latitude %.10g is out of range; are lat and lon swapped?%s",
                    lat, swap_remedy);
    if (fabs(lat) > 90)
        return FAIL(error, TRAJDB_BAD_INPUT, "latitude %.10g is out of range (-90 to 90)", lat);
    return FAIL(error, TRAJDB_BAD_INPUT, "longitude %.10g is out of range (-360 to 360)", lon);
}
