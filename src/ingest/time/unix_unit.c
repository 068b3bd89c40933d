#include "ingest/time/unix_unit.h"

#include <math.h>

#include "base/array.h"

#define FAR_SECONDS 1e10 // about 317 years
#define NAME_THE_UNIT "⟦time_format=unix-s⟧, unix-ms, unix-us or unix-ns"

static TimeSpan span_under(const UnixReading *reading, const bool *has_unit, const TimeSpan *spans) {
    TimeSpan all = {INT64_MAX, INT64_MIN};
    for (UnixUnit unit = 0; unit < UNIX_UNITS; unit++) {
        const TimeSpan span = {unix_reading_apply(reading, unit, spans[unit].first_us),
                               unix_reading_apply(reading, unit, spans[unit].last_us)};
        if (has_unit[unit])
            all = (TimeSpan){MIN(all.first_us, span.first_us), MAX(all.last_us, span.last_us)};
    }
    return all;
}

static double length_of(TimeSpan span) {
    return (double)(span.last_us - span.first_us);
}

// Other scales give numbers that as seconds would all fall in the first weeks of 1970.
static Status refuse_other_scales(double least, double most, Error *error) {
    static const struct {
        double least, most;
        const char *name, *remedy;
    } SCALES[] = {
        {1800, 2100, "years with a fraction", "convert them to dates"},
        {10000, 75000, "a spreadsheet's days",
         "use ⟦time_format=excel⟧, or name their epoch as in 'days since 1950-01-01'"},
        {7.0e5, 7.7e5, "MATLAB's days", "convert them to dates"},
        {2.4e6, 2.5e6, "Julian days", "convert them to dates"},
    };
    for (size_t i = 0; i < COUNT_OF(SCALES); i++)
        if (least >= SCALES[i].least && most < SCALES[i].most)
            return FAIL(
                error, TRAJDB_BAD_INPUT,
                "times such as %.15g may be %s; if so, %s, and if they are seconds, use ⟦time_format=unix⟧",
                least, SCALES[i].name, SCALES[i].remedy);
    return TRAJDB_OK;
}

static Status refuse_if_unlikely(UnixReading *reading, TimeSpan span, Error *error) {
    const double least_s = (double)span.first_us / SECOND_US;
    const double most_s = (double)span.last_us / SECOND_US;
    const double farthest_s = fmax(fabs(least_s), fabs(most_s));
    reading->has_far_times = farthest_s >= FAR_SECONDS;
    if (least_s >= FAR_SECONDS || most_s <= -FAR_SECONDS)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "the times would be over 300 years from 1970, so they may be in a smaller unit; name it "
                    "with " NAME_THE_UNIT);
    if (reading->unit == UNIX_NANOSECONDS && farthest_s < 7e8)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "the times may be the ticks of .NET or Windows; if so, convert them to dates, and if "
                    "they are nanoseconds, use ⟦time_format=unix-ns⟧");
    return reading->unit == UNIX_SECONDS ? refuse_other_scales(least_s, most_s, error) : TRAJDB_OK;
}

Status unix_reading_choose(const bool has_unit[UNIX_UNITS], const TimeSpan spans[UNIX_UNITS], bool is_unix,
                           UnixReading *reading, Error *error) {
    enum { CLEAR_RATIO = 10 };
    size_t units = 0;
    *reading = (UnixReading){.unit = UNIX_SECONDS};
    for (UnixUnit unit = 0; unit < UNIX_UNITS; unit++) {
        units += has_unit[unit];
        reading->unit = has_unit[unit] ? unit : reading->unit;
    }
    if (units == 0)
        return TRAJDB_OK;
    // Milliseconds that cross 1973 have two sizes, and so do seconds and milliseconds from two sources. The
    // right reading brings the times together, and the wrong one puts them decades apart.
    const TimeSpan as_one = span_under(reading, has_unit, spans);
    const TimeSpan as_mixed = span_under(&(UnixReading){.is_mixed = true}, has_unit, spans);
    const bool is_clearly_one = units == 1 || CLEAR_RATIO * length_of(as_one) <= length_of(as_mixed);
    reading->is_mixed = !is_clearly_one;
    if (!is_clearly_one && !is_unix && CLEAR_RATIO * length_of(as_mixed) >= length_of(as_one))
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "the times are numbers of such different sizes that their unit is not clear; name it "
                    "with " NAME_THE_UNIT);
    return is_unix ? TRAJDB_OK : refuse_if_unlikely(reading, reading->is_mixed ? as_mixed : as_one, error);
}
