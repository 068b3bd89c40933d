#include "ingest/geometry.h"

#include <math.h>

#include "base/number.h"
#include "base/tracks.h"
#include "ingest/position.h"

Status shape_add(Shape *shape, Vertex vertex, Error *error) {
    if (shape->vertices.count == MAX_TRACK_POINTS)
        return FAIL(error, TRAJDB_BAD_INPUT, "the line is past the limit of 50 million points");
    return ARRAY_PUSH(shape->vertices, vertex, error);
}

typedef struct Parser {
    Text cell, rest;
    Shape *shape;
    Error *error;
} Parser;

static Status malformed(const Parser *parser) {
    if (parser->rest.length == 0)
        return FAIL(parser->error, TRAJDB_BAD_INPUT, "the geometry '%s' is cut short",
                    excerpt(parser->cell).string);
    return FAIL(parser->error, TRAJDB_BAD_INPUT,
                "'%s' does not fit a geometry, which is WKT's POINT or LINESTRING, or [[lon,lat],...]",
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
    Vertex vertex = {.time_us = TRAJDB_NO_TIME};
    if (!take_number(parser, &vertex.lon) || !take(parser, separator) || !take_number(parser, &vertex.lat))
        return malformed(parser);
    double ignored = 0;
    for (int extra = 0; extra < 2 && take(parser, separator) && take_number(parser, &ignored);)
        extra++;
    if (isnan(vertex.lat) != isnan(vertex.lon))
        return FAIL(parser->error, TRAJDB_BAD_INPUT, "one coordinate is NaN, but the other is not");
    return isnan(vertex.lat) ? TRAJDB_OK : shape_add(parser->shape, vertex, parser->error);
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

// PostGIS writes the reference system first. EPSG numbers the usual ones in degrees from 4000 to 4999.
static Status take_reference_system(Parser *parser) {
    double number = 0;
    if (!take(parser, "srid="))
        return TRAJDB_OK;
    if (!take_number(parser, &number))
        return malformed(parser);
    if (number != 0 && !(number >= 4000 && number < 5000))
        return FAIL(parser->error, TRAJDB_BAD_INPUT, "SRID %g is not in degrees; convert it to WGS 84 (4326)",
                    number);
    return expect(parser, ";");
}

static Status take_wkt(Parser *parser) {
    TRY(take_reference_system(parser));
    if (take(parser, "geometrycollection empty") || take(parser, "multipoint empty") ||
        take(parser, "polygon empty"))
        return TRAJDB_OK;
    const bool has_parts = take(parser, "multilinestring");
    parser->shape->is_line = has_parts || take(parser, "linestring");
    TRY(parser->shape->is_line ? TRAJDB_OK : expect(parser, "point"));
    take(parser, "z");
    take(parser, "m");
    if (!has_parts || !take(parser, "("))
        return take_wkt_part(parser);
    do {
        TRY(take_wkt_part(parser));
    } while (take(parser, ","));
    return expect(parser, ")");
}

Status geometry_parse(Text cell, Shape *shape, Error *error) {
    Parser parser = {cell, cell, shape, error};
    shape->vertices.count = 0;
    shape->is_line = false;
    if (is_missing(cell))
        return TRAJDB_OK;
    TRY(take(&parser, "[") ? take_list(&parser) : take_wkt(&parser));
    parser.rest = text_skip_space(parser.rest);
    return parser.rest.length == 0 ? TRAJDB_OK : malformed(&parser);
}
