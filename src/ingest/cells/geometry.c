#include "ingest/cells/geometry.h"

#include <math.h>

#include "base/number.h"
#include "ingest/cells/missing.h"
#include "ingest/cells/polyline.h"
#include "ingest/cells/reference_system.h"
#include "ingest/cells/wkb.h"

typedef struct Parser {
    Text cell, rest;
    GeometryRules rules;
    Shape *shape;
    Error *error;
} Parser;

static Status malformed(const Parser *parser) {
    if (parser->rest.length == 0)
        return FAIL(parser->error, TRAJDB_BAD_INPUT, "the geometry '%s' is cut short",
                    excerpt(parser->cell).string);
    return FAIL(parser->error, TRAJDB_BAD_INPUT,
                "'%s' does not fit a geometry, which is a POINT or a LINESTRING in WKT or hexadecimal WKB, "
                "[[lon,lat],...] or an encoded polyline",
                excerpt(parser->rest).string);
}

static bool take(Parser *parser, const char *word) {
    parser->rest = text_skip_space(parser->rest);
    return text_take_word(&parser->rest, word);
}

static Status expect(Parser *parser, const char *word) {
    return take(parser, word) ? TRAJDB_OK : malformed(parser);
}

static bool take_number(Parser *parser, double *value) {
    *value = NAN;
    if (take(parser, "nan"))
        return true;
    const char *end = number_scan(parser->rest.bytes, text_end(parser->rest), value);
    // "1.2.3" and "1-2" are not two numbers.
    if (!end || !isfinite(*value) ||
        (end < text_end(parser->rest) && (*end == '.' || *end == '-' || *end == '+')))
        return false;
    parser->rest = text_between(end, text_end(parser->rest));
    return true;
}

// Longitude, latitude and perhaps a height and a measure. A vertex of two NaNs is no fix.
static Status take_vertex(Parser *parser, const char *separator) {
    Coordinates found = {.count = 2};
    if (!take_number(parser, &found.values[0]) || !take(parser, separator) ||
        !take_number(parser, &found.values[1]))
        return malformed(parser);
    while (found.count < COUNT_OF(found.values) && take(parser, separator) &&
           take_number(parser, &found.values[found.count]))
        found.count++;
    return shape_add_coordinates(parser->shape, &found, parser->error);
}

// ---- Lists, as JSON and Python write them ----

static Status take_list(Parser *parser) {
    if (take(parser, "]"))
        return TRAJDB_OK;
    parser->shape->is_line = parser->rest.length > 0 && strchr("[(", parser->rest.bytes[0]);
    if (!parser->shape->is_line) {
        TRY(take_vertex(parser, ","));
        return expect(parser, "]");
    }
    do {
        const bool is_tuple = take(parser, "(");
        TRY(is_tuple ? TRAJDB_OK : expect(parser, "["));
        TRY(take_vertex(parser, ","));
        TRY(expect(parser, is_tuple ? ")" : "]"));
    } while (take(parser, ","));
    return expect(parser, "]");
}

// ---- WKT ----

static Status take_wkt_part(Parser *parser) {
    if (take(parser, "empty"))
        return TRAJDB_OK;
    TRY(expect(parser, "("));
    do {
        TRY(take_vertex(parser, ""));
    } while (parser->shape->is_line && take(parser, ","));
    return expect(parser, ")");
}

// PostGIS writes the reference system first.
static Status take_reference_system(Parser *parser) {
    double number = 0;
    if (!take(parser, "srid="))
        return TRAJDB_OK;
    if (!take_number(parser, &number) || !(number >= 0 && number <= UINT32_MAX))
        return malformed(parser);
    if (!parser->rules.ignores_system)
        TRY(reference_system_check_srid((uint32_t)number, parser->error));
    return expect(parser, ";");
}

static Status take_wkt(Parser *parser) {
    TRY(take_reference_system(parser));
    if (take(parser, "geometrycollection empty") || take(parser, "polygon empty"))
        return TRAJDB_OK;
    const bool has_parts = take(parser, "multilinestring") || take(parser, "multipoint");
    parser->shape->is_line = has_parts || take(parser, "linestring");
    TRY(parser->shape->is_line ? TRAJDB_OK : expect(parser, "point"));
    take(parser, "z");
    take(parser, "m");
    // A MULTIPOINT may leave out the brackets round each point, and then reads as a line does.
    Parser inside = *parser;
    if (!has_parts || !take(&inside, "(") || !(take(&inside, "(") || take(&inside, "empty")))
        return take_wkt_part(parser);
    TRY(expect(parser, "("));
    do {
        TRY(take_wkt_part(parser));
    } while (take(parser, ","));
    return expect(parser, ")");
}

Status geometry_parse(Text cell, GeometryRules rules, Shape *shape, Error *error) {
    Parser parser = {cell, cell, rules, shape, error};
    shape_clear(shape);
    if (is_missing(cell))
        return TRAJDB_OK;
    if (looks_like_wkb(cell) || (unsigned char)cell.bytes[0] <= 1)
        return wkb_parse(cell, rules, shape, error);
    if (looks_like_a_polyline(cell))
        return polyline_parse(cell, rules.polyline_digits, shape, error);
    TRY(take(&parser, "[") ? take_list(&parser) : take_wkt(&parser));
    parser.rest = text_skip_space(parser.rest);
    return parser.rest.length == 0 ? TRAJDB_OK : malformed(&parser);
}
