// The reader for Garmin's FIT: the positions of a file's record messages are one line.
//
// A file is a header, records and a checksum, and several files may be chained. A record either defines the
// fields of one of 16 local types of message, or is a message of such a type.
#include <inttypes.h>

#include "base/calendar.h"
#include "ingest/cells/position.h"
#include "ingest/readers/formats.h"

enum { SHORTEST_HEADER = 12, CHECKSUM_BYTES = 2, LOCAL_TYPES = 16, PIECE_BYTES = 64 << 10 };
enum {
    HAS_COMPRESSED_TIME = 0x80,
    IS_DEFINITION = 0x40,
    HAS_DEVELOPER_FIELDS = 0x20,
    TIME_OFFSET_MASK = 0x1F
};
enum { RECORD_MESSAGE = 20, LAT_FIELD = 0, LON_FIELD = 1, TIME_FIELD = 253 };

// A time counts seconds from the last day of 1989. A smaller number counts from when the device was turned
// on.
#define EPOCH_S INT64_C(631065600)
#define LEAST_DATED_TIME UINT32_C(0x10000000)
#define NO_TIME UINT32_MAX
#define NO_COORDINATE ((uint32_t)INT32_MAX)
#define DEGREES_PER_SEMICIRCLE (180 / 0x1p31)

typedef struct Definition {
    bool is_set, is_big_endian, is_record;
    size_t size;
    size_t lat_end, lon_end, time_end; // just past each field of four bytes, or 0 if it is not there
} Definition;

typedef struct Fit {
    Intake *intake;
    Source *source;
    uint64_t offset;
    uint16_t checksum;
    uint32_t latest_time;
    Definition definitions[LOCAL_TYPES];
    Shape line;
    bool is_broken; // the error is a fault of the file's bytes
} Fit;

static Status broken(Fit *fit, const char *cause, Error *error) {
    fit->is_broken = true;
    return FAIL(error, TRAJDB_BAD_INPUT, "%s: byte %" PRIu64 ": %s", fit->source->name, fit->offset, cause);
}

// The bytes live until the next call. The checksum is the CRC-16 with the polynomial 0x8005, bit-reversed.
static Status take(Fit *fit, size_t count, const unsigned char **bytes, Error *error) {
    if (source_unread(fit->source).length < count)
        TRY(source_fill(fit->source, MAX(count, PIECE_BYTES), error));
    const Text unread = source_unread(fit->source);
    *bytes = (const unsigned char *)unread.bytes;
    if (unread.length < count)
        return broken(fit, "the FIT file is cut short; get the whole file", error);
    for (size_t i = 0; i < count; i++) {
        const unsigned low = (fit->checksum ^ (*bytes)[i]) & 0xFF;
        fit->checksum =
            (uint16_t)(fit->checksum >> 8 ^ low << 6 ^ low << 7 ^ (__builtin_parity(low) ? 0xC001 : 0));
    }
    source_consume_to(fit->source, unread.bytes + count);
    fit->offset += count;
    return TRAJDB_OK;
}

static uint32_t number_at(const unsigned char *bytes, size_t count, bool is_big_endian) {
    uint32_t number = 0;
    for (size_t i = 0; i < count; i++)
        number = number << 8 | bytes[is_big_endian ? i : count - 1 - i];
    return number;
}

// A field is its number, its size and its type. A developer's fields have numbers of their own.
static Status read_fields(Fit *fit, Definition *definition, bool are_developers, Error *error) {
    const unsigned char *fields = NULL;
    TRY(take(fit, 1, &fields, error));
    const size_t count = fields[0];
    TRY(take(fit, 3 * count, &fields, error));
    for (const unsigned char *field = fields; field < fields + 3 * count; field += 3) {
        definition->size += field[1];
        if (are_developers || field[1] != sizeof(uint32_t))
            continue;
        if (field[0] == TIME_FIELD)
            definition->time_end = definition->size;
        else if (field[0] == LAT_FIELD || field[0] == LON_FIELD)
            *(field[0] == LAT_FIELD ? &definition->lat_end : &definition->lon_end) = definition->size;
    }
    return TRAJDB_OK;
}

static Status read_definition(Fit *fit, unsigned header, Error *error) {
    const unsigned char *start = NULL;
    TRY(take(fit, 4, &start, error));
    if (start[1] > 1)
        return broken(fit, "the FIT file is corrupt: a definition has no known byte order", error);
    Definition *definition = &fit->definitions[header % LOCAL_TYPES];
    *definition = (Definition){.is_set = true,
                               .is_big_endian = start[1],
                               .is_record = number_at(start + 2, 2, start[1]) == RECORD_MESSAGE};
    TRY(read_fields(fit, definition, false, error));
    return header & HAS_DEVELOPER_FIELDS ? read_fields(fit, definition, true, error) : TRAJDB_OK;
}

static uint32_t field_of(const Definition *definition, const unsigned char *message, size_t end,
                         uint32_t if_absent) {
    return end == 0
               ? if_absent
               : number_at(message + end - sizeof(uint32_t), sizeof(uint32_t), definition->is_big_endian);
}

static Status take_position(Fit *fit, uint32_t lat, uint32_t lon, uint32_t time, Error *error) {
    Intake *intake = fit->intake;
    if (lat == NO_COORDINATE || lon == NO_COORDINATE) {
        intake->report->rows_without_fix++;
        return TRAJDB_OK;
    }
    const bool is_dated =
        time != NO_TIME && time >= LEAST_DATED_TIME && !option_is_none(intake->options->time);
    Vertex vertex = {.time_us = is_dated ? (EPOCH_S + time) * SECOND_US : TRAJDB_NO_TIME,
                     .lat = (int32_t)lat * DEGREES_PER_SEMICIRCLE,
                     .lon = (int32_t)lon * DEGREES_PER_SEMICIRCLE};
    // A FIT file has no lines, so a byte's offset stands for one.
    if (position_check(&vertex.lat, &vertex.lon, "", error) != TRAJDB_OK)
        return intake_bad_row(intake, fit->offset, error);
    return shape_add(&fit->line, vertex, error) == TRAJDB_OK ? TRAJDB_OK
                                                             : intake_stop(intake, fit->offset, error);
}

// A compressed header has the lowest five bits of a time that is at most 31 s after the latest time.
static Status read_message(Fit *fit, unsigned header, Error *error) {
    const bool is_compressed = header & HAS_COMPRESSED_TIME;
    const Definition *definition = &fit->definitions[is_compressed ? header >> 5 & 3 : header % LOCAL_TYPES];
    const unsigned char *message = NULL;
    if (!definition->is_set)
        return broken(fit, "the FIT file is corrupt: a message has no definition", error);
    TRY(take(fit, definition->size, &message, error));
    uint32_t time = field_of(definition, message, definition->time_end, NO_TIME);
    if (time == NO_TIME && is_compressed && fit->latest_time != NO_TIME)
        time = fit->latest_time + ((header - fit->latest_time) & TIME_OFFSET_MASK);
    fit->latest_time = time == NO_TIME ? fit->latest_time : time;
    return definition->is_record
               ? take_position(fit, field_of(definition, message, definition->lat_end, NO_COORDINATE),
                               field_of(definition, message, definition->lon_end, NO_COORDINATE), time, error)
               : TRAJDB_OK;
}

static bool is_a_fit_file(Text start) {
    return start.length >= SHORTEST_HEADER && start.bytes[0] >= SHORTEST_HEADER && start.bytes[0] < ' ' &&
           memcmp(start.bytes + 8, ".FIT", 4) == 0;
}

// A device that has lost its power leaves the size at 0, and the records go on to the end.
static Status read_chained_file(Fit *fit, Error *error) {
    const unsigned char *bytes = NULL;
    memset(fit->definitions, 0, sizeof fit->definitions);
    fit->checksum = 0;
    fit->latest_time = NO_TIME;
    TRY(take(fit, (size_t)source_unread(fit->source).bytes[0], &bytes, error));
    const uint32_t size = number_at(bytes + 4, 4, false);
    TRY(source_fill(fit->source, CHECKSUM_BYTES, error));
    const Text next = source_unread(fit->source);
    const bool may_end_here =
        next.length >= CHECKSUM_BYTES &&
        number_at((const unsigned char *)next.bytes, CHECKSUM_BYTES, false) == fit->checksum;
    const uint64_t end = size == 0 && !may_end_here ? UINT64_MAX : fit->offset + size;
    while (fit->offset < end) {
        TRY(take(fit, 1, &bytes, error));
        const unsigned header = bytes[0];
        TRY(((header & (HAS_COMPRESSED_TIME | IS_DEFINITION)) == IS_DEFINITION
                 ? read_definition
                 : read_message)(fit, header, error));
    }
    TRY(take(fit, CHECKSUM_BYTES, &bytes, error));
    return fit->checksum == 0 && fit->offset == end + CHECKSUM_BYTES
               ? TRAJDB_OK
               : broken(fit, "the FIT file does not match its checksum; get it again", error);
}

static Status read_chain(Fit *fit, Error *error) {
    Source *source = fit->source;
    fit->intake->file.is_foreign = !is_a_fit_file(source_unread(source));
    if (fit->intake->file.is_foreign)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s is not a FIT file: it lacks the header", source->name);
    while (is_a_fit_file(source_unread(source))) {
        TRY(read_chained_file(fit, error));
        TRY(source_fill(source, SHORTEST_HEADER, error));
    }
    return source_unread(source).length == 0
               ? TRAJDB_OK
               : broken(fit, "other bytes follow the end of the FIT file", error);
}

Status fit_read(Intake *intake, Source *source, Error *error) {
    Fit fit = {.intake = intake, .source = source};
    Status status = read_chain(&fit, error);
    if (fit.is_broken)
        status = intake_broken_file(intake, error);
    if (status == TRAJDB_OK)
        status = intake_unnamed_line(intake, &fit.line, 0, error);
    ARRAY_FREE(fit.line.vertices);
    return status;
}
