#include "questions/positions.h"

#include "base/number.h"

static bool take_number(Text *rest, double *number) {
    *rest = text_skip_space(*rest);
    const char *end = number_scan(rest->bytes, text_end(*rest), number);
    if (end)
        *rest = text_between(end, text_end(*rest));
    return end != NULL;
}

// Takes the position at the start of `rest`, and whatever separates it from the next.
static Status take_position(Text *rest, Places *places, Error *error) {
    const Text start = *rest;
    double lat = 0;
    double lon = 0;
    bool is_read = take_number(rest, &lat);
    *rest = text_skip_space(*rest);
    is_read = is_read && text_take_prefix(rest, ",") && take_number(rest, &lon) &&
              (rest->length == 0 || is_space(rest->bytes[0]) || rest->bytes[0] == ';');
    *rest = text_skip_space(*rest);
    if (!is_read || text_take_prefix(rest, ","))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "'%s' is not a position; write LAT,LON in degrees, as in 48.2,16.37",
                    excerpt(start).string);
    if (fabs(lat) > 90 || fabs(lon) > 360)
        return FAIL(
            error, TRAJDB_BAD_ARGUMENT,
            "the position %.10g,%.10g is out of range; the latitude comes first, and is from -90 to 90", lat,
            lon);
    if (text_take_prefix(rest, ";"))
        *rest = text_skip_space(*rest);
    return places_add(places, lat, wrap_longitude(lon), 0, error);
}

Status positions_read(Text list, Places *places, Error *error) {
    for (Text rest = text_skip_space(list); rest.length > 0;)
        TRY(take_position(&rest, places, error));
    return TRAJDB_OK;
}

Status position_read(Text text, Places *places, Error *error) {
    Text rest = text_skip_space(text);
    TRY(take_position(&rest, places, error));
    return rest.length == 0
               ? TRAJDB_OK
               : FAIL(error, TRAJDB_BAD_ARGUMENT, "'%s' follows the position", excerpt(rest).string);
}
