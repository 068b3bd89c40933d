#include "ingest/position.h"

#include <math.h>

#include "base/number.h"

bool is_missing(Text cell) {
    return cell.length == 0 || (cell.length <= 4 && (text_is(cell, "na") || text_is(cell, "n/a") ||
                                                     text_is(cell, "nan") || text_is(cell, "null")));
}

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

Status degrees_parse(Text cell, const char *hemispheres, double *degrees, Error *error) {
    const bool is_plain = number_scan(cell.bytes, text_end(cell), degrees) == text_end(cell);
    if ((is_plain || read_decorated(cell, hemispheres, degrees)) && isfinite(*degrees))
        return TRAJDB_OK;
    if (cell.length == 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "the cell is empty, but the other coordinate is not");
    return FAIL(error, TRAJDB_BAD_INPUT, "'%s' is not a number of decimal degrees", excerpt(cell).string);
}

// Where it can, this subtracts in decimal, so that 200.1 gives the very double that -159.9 does.
static double wrap(double lon) {
    const double turn = copysign(360, lon);
    const double billionths = rint(lon * 1e9);
    return billionths / 1e9 == lon ? (billionths - turn * 1e9) / 1e9 : lon - turn;
}

Status position_check(double *lat, double *lon, Error *error) {
    if (fabs(*lat) > 360 && fabs(*lon) > 360)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "latitude %.10g and longitude %.10g are out of range; if they are projected metres, "
                    "convert them to WGS 84 degrees",
                    *lat, *lon);
    if (fabs(*lat) > 90)
        return FAIL(error, TRAJDB_BAD_INPUT, "latitude %.10g is out of range%s", *lat,
                    fabs(*lat) <= 360 && fabs(*lon) <= 90 ? "; are lat and lon swapped? (--lat, --lon)"
                                                          : " (-90 to 90)");
    if (fabs(*lon) > 360)
        return FAIL(error, TRAJDB_BAD_INPUT, "longitude %.10g is out of range (-360 to 360)", *lon);
    // Adding zero turns -0 into 0, so that equal positions have equal bits.
    *lon = (fabs(*lon) > 180 ? wrap(*lon) : *lon) + 0.0;
    *lat += 0.0;
    return TRAJDB_OK;
}
