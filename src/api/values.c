// Values as text, the same for every front end.
#include "api/values.h"

#include "api/spelling.h"
#include "base/array.h"
#include "base/calendar.h"
#include "base/geodesy.h"
#include "base/number.h"
#include "base/text.h"
#include "ingest/cells/missing.h"
#include "ingest/cells/number_cell.h"
#include "ingest/time/times.h"
#include "query/arithmetic/rank.h"

typedef struct Unit {
    const char *name;
    double size;
} Unit;

static bool read_quantity(Text text, const Unit *units, size_t unit_count, double *value) {
    const char *unit = number_scan(text.bytes, text_end(text), value);
    for (size_t i = 0; unit && i < unit_count; i++) {
        if (text_is(text_trim(text_between(unit, text_end(text))), units[i].name)) {
            *value *= units[i].size;
            return true;
        }
    }
    return false;
}

static Status read_length(Text length, double *metres, Error *error) {
    static const Unit METRES[] = {{"", 1},      {"mm", 0.001},    {"m", 1},
                                  {"km", 1000}, {"mi", 1609.344}, {"nmi", 1852}};
    if (!read_quantity(length, METRES, COUNT_OF(METRES), metres))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "'%s' is not a length; write metres, or 500m, 2.5km, 3mi or 1nmi",
                    excerpt(length).string);
    return TRAJDB_OK;
}

trajdb_status trajdb_parse_length(const char *text, double *metres, trajdb_error *error) {
    const Text length = text_trim(text_of(text));
    TRY(read_length(length, metres, error));
    if (!(*metres >= MIN_LENGTH_M && isfinite(*metres)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the length '%s' must be finite and at least 1 mm",
                    excerpt(length).string);
    return TRAJDB_OK;
}

Status parse_threshold(const char *text, const Measure *named, bool is_chosen, double *threshold,
                       Error *error) {
    const Text written = text_trim(text_of(text));
    if (!read_quantity(written, &(Unit){"", 1}, 1, threshold)) {
        if (named->traits.scale != TRAJDB_SCALE_METRES)
            return FAIL(error, TRAJDB_BAD_ARGUMENT, "the threshold of %s is a plain number, not '%s'%s",
                        named->traits.name, excerpt(written).string,
                        is_chosen ? "" : "; for a length, choose a ⟦measure⟧");
        TRY(read_length(written, threshold, error));
        *threshold = *threshold > 0 ? as_printed(*threshold)
                                    : *threshold; // so that 1.001km is not just short of 1001 m
    }
    return check_threshold(named, *threshold, error);
}

trajdb_status trajdb_parse_threshold(const char *text, const char *measure, double *threshold,
                                     trajdb_error *error) {
    const Measure *named = NULL;
    TRY(measure_named(measure, &named, error));
    return spell_error(&(Monitor){0}, parse_threshold(text, named, measure != NULL, threshold, error), error);
}

// Digits alone. A number too large to hold reads as the largest.
static bool read_whole(Text text, uint32_t *number) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.bytes[i]))
            return false;
        value = MIN(value * 10 + (uint64_t)(text.bytes[i] - '0'), UINT32_MAX);
    }
    *number = (uint32_t)value;
    return text.length > 0;
}

trajdb_status trajdb_parse_device(const char *text, trajdb_device *device, uint32_t *gpu_index,
                                  trajdb_error *error) {
    static const char *const NAMES[] = {
        [TRAJDB_DEVICE_AUTO] = "auto", [TRAJDB_DEVICE_CPU] = "cpu", [TRAJDB_DEVICE_GPU] = "gpu"};
    *gpu_index = 0;
    for (*device = TRAJDB_DEVICE_AUTO; *device < COUNT_OF(NAMES); ++*device) {
        Text rest = text_of(text);
        if (text_take_prefix(&rest, NAMES[*device]) &&
            (rest.length == 0 ||
             (*device != TRAJDB_DEVICE_CPU && text_take_prefix(&rest, ":") && read_whole(rest, gpu_index))))
            return TRAJDB_OK;
    }
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "'%s' is not a device; write auto, cpu, gpu or gpu:N",
                excerpt(text_of(text)).string);
}

Status parse_speed(const char *text, double *m_per_s, Error *error) {
    static const Unit SPEEDS[] = {{"m/s", 1},           {"km/h", 1 / 3.6}, {"kmh", 1 / 3.6},
                                  {"kph", 1 / 3.6},     {"mph", 0.44704},  {"kn", 1852.0 / 3600},
                                  {"kt", 1852.0 / 3600}};
    const Text speed = text_trim(text_of(text));
    if (!read_quantity(speed, SPEEDS, COUNT_OF(SPEEDS), m_per_s) || !(*m_per_s > 0 && isfinite(*m_per_s)))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "'%s' is not a speed above 0 with its unit; write 30m/s, 120km/h, 70mph or 25kn",
                    excerpt(speed).string);
    return TRAJDB_OK;
}

trajdb_status trajdb_parse_size(const char *text, uint64_t *bytes, trajdb_error *error) {
    static const Unit BYTES[] = {{"", 1},         {"b", 1},        {"kb", 1e3},    {"mb", 1e6},
                                 {"gb", 1e9},     {"k", 0x1p10},   {"m", 0x1p20},  {"g", 0x1p30},
                                 {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
    const Text size = text_trim(text_of(text));
    double value = 0;
    if (!read_quantity(size, BYTES, COUNT_OF(BYTES), &value) || value < 1)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "'%s' is not a size above 0; write 256MiB or 1.5GB",
                    excerpt(size).string);
    *bytes = (uint64_t)fmin(value, 0x1p62);
    return TRAJDB_OK;
}

trajdb_status trajdb_parse_shard(const char *text, uint32_t *shard, uint32_t *shard_count,
                                 trajdb_error *error) {
    const char *slash = strchr(text, '/');
    if (!slash || !read_whole(text_between(text, slash), shard) ||
        !read_whole(text_of(slash + 1), shard_count) || *shard >= *shard_count || *shard_count == UINT32_MAX)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "'%s' is not a shard; write I/N, with I from 0 to N - 1, as in 0/8",
                    excerpt(text_of(text)).string);
    return TRAJDB_OK;
}

trajdb_status trajdb_parse_time(const char *text, int64_t *time_us, trajdb_error *error) {
    const Text written = text_trim(text_of(text));
    SpelledTime time;
    const unsigned doubtful = TIME_SMALL_NUMBER | TIME_NUMBER_LIKE_DATE;
    if (time_parse(written, NULL, &time, error) != TRAJDB_OK || (time.spelling & doubtful) ||
        (time.spelling == TIME_EITHER_ORDER && time.us != time.day_first_us))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "'%s' is not clearly a time; write 2021-03-04 or 2021-03-04T12:30:00Z",
                    excerpt(written).string);
    *time_us = time.us;
    return TRAJDB_OK;
}

trajdb_status trajdb_parse_duration(const char *text, int64_t *duration_us, trajdb_error *error) {
    static const Unit MICROSECONDS[] = {{"s", 1e6}, {"min", 6e7}, {"h", 3.6e9}, {"d", 8.64e10}};
    const Text duration = text_trim(text_of(text));
    double us = 0;
    if (!read_quantity(duration, MICROSECONDS, COUNT_OF(MICROSECONDS), &us) || us < 1)
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "'%s' is not a duration above 0; write 90s, 30min, 1.5h or 2d", excerpt(duration).string);
    *duration_us = llrint(fmin(us, 1e18)); // longer than from the first time to the last
    return TRAJDB_OK;
}

void trajdb_format_time(int64_t time_us, char text[TRAJDB_VALUE_TEXT_SIZE]) {
    time_format(time_us, text);
}

void trajdb_format_number(double value, char text[TRAJDB_VALUE_TEXT_SIZE]) {
    number_format(value, text, TRAJDB_VALUE_TEXT_SIZE);
}

bool trajdb_is_reserved_cell(const char *text) {
    return spells_empty_cell(text_of(text)) || spells_summary_row(text_of(text));
}

bool trajdb_is_number_cell(const char *text) {
    return number_cell_parse(text_of(text), false, &(trajdb_datum){0});
}

const char *trajdb_version(void) {
    return TRAJDB_VERSION;
}
