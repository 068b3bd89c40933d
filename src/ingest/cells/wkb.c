#include "ingest/cells/wkb.h"

#include <math.h>

#include "ingest/cells/reference_system.h"

enum { POINT = 1, LINE = 2, SEVERAL_POINTS = 4, SEVERAL_LINES = 5 };

// PostGIS sets these bits in the type. ISO adds 1000 to it for a height, and 2000 for a measure.
#define HAS_HEIGHT 0x80000000U
#define HAS_MEASURE 0x40000000U
#define HAS_SRID 0x20000000U

typedef struct Wkb {
    Text cell, rest;
    bool is_hexadecimal, is_little_endian;
    GeometryRules rules;
    Shape *shape;
    Error *error;
} Wkb;

typedef struct WkbHeader {
    uint32_t type;
    size_t coordinates; // of a vertex
} WkbHeader;

static Text without_prefix(Text cell) {
    (void)(text_take_prefix(&cell, "\\\\x") || text_take_prefix(&cell, "\\x") || text_take_word(&cell, "0x"));
    return cell;
}

bool looks_like_wkb(Text cell) {
    cell = without_prefix(cell);
    return cell.length >= 10 && (text_take_prefix(&cell, "00") || text_take_prefix(&cell, "01"));
}

static Status malformed(const Wkb *wkb, const char *how) {
    if (!wkb->is_hexadecimal)
        return FAIL(wkb->error, TRAJDB_BAD_INPUT, "the binary geometry %s", how);
    return FAIL(wkb->error, TRAJDB_BAD_INPUT, "the binary geometry '%s' %s", excerpt(wkb->cell).string, how);
}

static Status take_bytes(Wkb *wkb, size_t count, uint64_t *value) {
    static const char DIGITS[] = "0123456789abcdef";
    const size_t length = wkb->is_hexadecimal ? 2 * count : count;
    if (wkb->rest.length < length)
        return malformed(wkb, "is cut short");
    *value = 0;
    for (size_t i = 0; !wkb->is_hexadecimal && i < length; i++)
        *value = *value << 8 | (unsigned char)wkb->rest.bytes[i];
    for (size_t i = 0; wkb->is_hexadecimal && i < length; i++) {
        const char *digit = memchr(DIGITS, ascii_lower(wkb->rest.bytes[i]), sizeof DIGITS - 1);
        if (!digit)
            return malformed(wkb, "is not hexadecimal");
        *value = *value << 4 | (uint64_t)(digit - DIGITS);
    }
    if (wkb->is_little_endian)
        *value = __builtin_bswap64(*value) >> (64 - 8 * count);
    wkb->rest = text_between(wkb->rest.bytes + length, text_end(wkb->rest));
    return TRAJDB_OK;
}

static Status take_header(Wkb *wkb, WkbHeader *header) {
    uint64_t order = 0;
    uint64_t type = 0;
    uint64_t srid = 0;
    TRY(take_bytes(wkb, 1, &order));
    wkb->is_little_endian = order == 1;
    TRY(take_bytes(wkb, 4, &type));
    if (type & HAS_SRID)
        TRY(take_bytes(wkb, 4, &srid));
    const uint32_t plain = (uint32_t)type & ~(HAS_HEIGHT | HAS_MEASURE | HAS_SRID);
    const bool has_height = (type & HAS_HEIGHT) || plain / 1000 % 2 == 1;
    const bool has_measure = (type & HAS_MEASURE) || plain >= 2000;
    *header = (WkbHeader){order <= 1 && plain < 4000 ? plain % 1000 : 0, 2U + has_height + has_measure};
    return reference_system_check_srid(wkb->rules.ignores_system ? 0 : (uint32_t)srid, wkb->error);
}

static Status take_point_or_line(Wkb *wkb, WkbHeader header) {
    uint64_t count = 1;
    if (header.type != POINT && header.type != LINE)
        return malformed(wkb, "is not a point or a line");
    if (header.type == LINE)
        TRY(take_bytes(wkb, 4, &count));
    for (uint64_t vertex = 0; vertex < count; vertex++) {
        Coordinates found = {.count = header.coordinates};
        for (size_t i = 0; i < found.count; i++) {
            uint64_t bits = 0;
            TRY(take_bytes(wkb, sizeof bits, &bits));
            memcpy(&found.values[i], &bits, sizeof bits);
            if (isinf(found.values[i]))
                return malformed(wkb, "has an infinite coordinate");
        }
        TRY(shape_add_coordinates(wkb->shape, &found, wkb->error));
    }
    return TRAJDB_OK;
}

Status wkb_parse(Text cell, GeometryRules rules, Shape *shape, Error *error) {
    Wkb wkb = {.cell = cell,
               .rest = without_prefix(cell),
               .is_hexadecimal = looks_like_wkb(cell),
               .rules = rules,
               .shape = shape,
               .error = error};
    WkbHeader header;
    uint64_t parts = 1;
    TRY(take_header(&wkb, &header));
    shape->is_line = header.type != POINT;
    const bool has_parts = header.type == SEVERAL_POINTS || header.type == SEVERAL_LINES;
    if (has_parts)
        TRY(take_bytes(&wkb, 4, &parts));
    for (uint64_t part = 0; part < parts; part++) {
        if (has_parts)
            TRY(take_header(&wkb, &header));
        TRY(take_point_or_line(&wkb, header));
    }
    return wkb.rest.length == 0 ? TRAJDB_OK : malformed(&wkb, "goes on after its end");
}
