// Values as text, the same for every front end.
#include "base/array.h"
#include "base/calendar.h"
#include "base/geodesy.h"
#include "base/number.h"
#include "base/text.h"

static const struct {
    const char *name;
    double metres;
} UNITS[] = {{"", 1}, {"mm", 0.001}, {"m", 1}, {"km", 1000}, {"mi", 1609.344}, {"nmi", 1852}};

trajdb_status trajdb_parse_length(const char *text, double *metres, trajdb_error *error) {
    const Text length = text_trim(text_of(text));
    double number = 0;
    const char *unit = number_scan(length.bytes, text_end(length), &number);
    for (size_t i = 0; unit && i < COUNT_OF(UNITS); i++) {
        if (!text_is(text_trim(text_between(unit, text_end(length))), UNITS[i].name))
            continue;
        *metres = number * UNITS[i].metres;
        if (*metres >= MIN_LENGTH_M && isfinite(*metres))
            return TRAJDB_OK;
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the length '%s' must be finite and at least 1 mm",
                    excerpt(length).string);
    }
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "'%s' is not a length; write metres, or 500m, 2.5km, 3mi or 1nmi",
                excerpt(length).string);
}

void trajdb_format_time(int64_t time_us, char text[TRAJDB_VALUE_TEXT_SIZE]) {
    time_format(time_us, text);
}

void trajdb_format_number(double value, char text[TRAJDB_VALUE_TEXT_SIZE]) {
    number_format(value, text, TRAJDB_VALUE_TEXT_SIZE);
}

const char *trajdb_version(void) {
    return TRAJDB_VERSION;
}
