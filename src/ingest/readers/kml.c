// KML, in which each placemark with a track or a line string is a line. In a file that has no such placemark,
// the placemarks of a point and a time together are one line.
#include <xxhash.h>

#include "ingest/readers/xml_point.h"

// What a placemark's parts give, from the least telling to the most.
typedef enum Geometry { NO_GEOMETRY, POINT, LINE_STRING, TRACK } Geometry;

typedef struct Kml {
    unsigned placemark_depth, geometry_depth, stamp_depth; // 0 for none
    Geometry geometry;                                     // that is open
    Geometry best; // of the placemark so far, whose points are the line in hand

    StringList times, positions; // of the track or the point in hand, as written
    U64s position_lines;
    Shape timed_points;
    uint64_t last_track_print;
    bool had_lines, had_points;
} Kml;

static Geometry geometry_named(const char *name) {
    return strcmp(name, "Track") == 0        ? TRACK
           : strcmp(name, "LineString") == 0 ? LINE_STRING
           : strcmp(name, "Point") == 0      ? POINT
                                             : NO_GEOMETRY;
}

// ---- Coordinates ----

static Text take_number(Text *text) {
    const Text start = *text = text_skip_space(*text);
    while (text->length > 0 && text->bytes[0] != ',' && !is_space(text->bytes[0]))
        *text = (Text){text->bytes + 1, text->length - 1};
    return text_between(start.bytes, text->bytes);
}

static bool take_comma(Text *text) {
    Text rest = text_skip_space(*text);
    const bool found = text_take_prefix(&rest, ",");
    *text = found ? rest : *text;
    return found;
}

// Takes "lon,lat" or "lon,lat,height". Some writers put spaces after the commas, or leave the height empty.
static void take_tuple(Text *text, Text *lon, Text *lat) {
    *lon = take_number(text);
    const bool has_tight_commas = text->length > 1 && text->bytes[0] == ',' && !is_space(text->bytes[1]);
    *lat = take_comma(text) ? take_number(text) : text_of("");
    if (take_comma(text) && !(has_tight_commas && text->length > 0 && is_space(text->bytes[0])))
        (void)take_number(text);
}

static Status add_line_string(Xml *xml, Text text, uint64_t line) {
    while (text_skip_space(text).length > 0) {
        XmlPoint point = {.vertex.time_us = TRAJDB_NO_TIME, .line = line};
        Text lon;
        Text lat;
        take_tuple(&text, &lon, &lat);
        TRY(xml_point_locate(xml, &point, lat, lon));
        TRY(xml_point_add(xml, &point));
    }
    return TRAJDB_OK;
}

// A track has "lon lat height", and a point has commas. A year or a month alone is too vague for a time.
static Status add_timed(Xml *xml, size_t number, Text time) {
    const Kml *kml = xml->state;
    XmlPoint point = {.vertex.time_us = TRAJDB_NO_TIME, .line = kml->position_lines.items[number]};
    Text text = strings_at(&kml->positions, number);
    const Text lon = take_number(&text);
    take_comma(&text);
    TRY(xml_point_locate(xml, &point, take_number(&text), lon));
    TRY(xml_point_date(xml, &point, time.length > strlen("2024-05") ? time : text_of("")));
    return xml_point_add(xml, &point);
}

static void forget_values(Kml *kml) {
    strings_clear(&kml->times);
    strings_clear(&kml->positions);
    kml->position_lines.count = 0;
}

static Status end_track(Xml *xml) {
    Kml *kml = xml->state;
    const size_t times = strings_count(&kml->times);
    const size_t positions = strings_count(&kml->positions);
    if (times > 0 && times != positions) {
        error_set(xml->error, TRAJDB_BAD_INPUT, "the track has %zu times, but %zu positions", times,
                  positions);
        return intake_bad_row(xml->intake, xml_line_number(xml), xml->error);
    }
    for (size_t i = 0; i < positions; i++)
        TRY(add_timed(xml, i, times > 0 ? strings_at(&kml->times, i) : text_of("")));
    return TRAJDB_OK;
}

// ---- Elements ----

// GPSBabel draws each track once more, as a line string in a later placemark.
static void drop_if_drawn_before(Xml *xml) {
    Kml *kml = xml->state;
    uint64_t print = 0;
    for (size_t i = 0; i < xml->line.vertices.count; i++) {
        const double position[] = {xml->line.vertices.items[i].lat, xml->line.vertices.items[i].lon};
        print = XXH3_64bits_withSeed(position, sizeof position, print);
    }
    if (kml->best == TRACK)
        kml->last_track_print = print;
    else if (print == kml->last_track_print)
        shape_clear(&xml->line);
}

static Status end_placemark(Xml *xml) {
    Kml *kml = xml->state;
    kml->placemark_depth = 0;
    drop_if_drawn_before(xml);
    kml->had_lines |= xml->line.vertices.count > 0;
    kml->had_points |= kml->best == POINT;
    if (kml->best != POINT || kml->had_lines || strings_count(&kml->times) != 1 ||
        strings_count(&kml->positions) != 1)
        return xml_end_line(xml);
    SWAP(xml->line, kml->timed_points);
    const Status status = add_timed(xml, 0, strings_at(&kml->times, 0));
    SWAP(xml->line, kml->timed_points);
    return status;
}

static Status end_document(Xml *xml) {
    Kml *kml = xml->state;
    if (kml->had_lines || kml->timed_points.vertices.count == 0)
        return kml->had_points ? intake_note(xml->intake, "placemarks of one point are ignored", xml->error)
                               : TRAJDB_OK;
    SWAP(xml->line, kml->timed_points);
    return xml_end_line(xml);
}

// A placemark may draw its track once more as a line string, and mark its start by a point.
static void open_geometry(Xml *xml, Geometry geometry) {
    Kml *kml = xml->state;
    kml->geometry_depth = xml->depth;
    kml->geometry = geometry >= kml->best ? geometry : NO_GEOMETRY;
    if (geometry > kml->best)
        shape_clear(&xml->line);
    if (kml->geometry == TRACK)
        forget_values(kml);
    kml->best = MAX(kml->best, geometry);
}

static bool is_a_time(const Xml *xml, const char *name) {
    const Kml *kml = xml->state;
    const unsigned parent = kml->geometry == TRACK ? kml->geometry_depth
                            : kml->best <= POINT   ? kml->stamp_depth
                                                   : 0;
    return parent > 0 && xml->depth == parent + 1 && strcmp(name, "when") == 0;
}

static bool is_a_position(const Xml *xml, const char *name) {
    const Kml *kml = xml->state;
    return kml->geometry != NO_GEOMETRY && xml->depth == kml->geometry_depth + 1 &&
           strcmp(name, kml->geometry == TRACK ? "coord" : "coordinates") == 0;
}

static Status open_element(Xml *xml, XmlElement element) {
    Kml *kml = xml->state;
    if (kml->placemark_depth == 0 && strcmp(element.name, "Placemark") == 0) {
        kml->placemark_depth = xml->depth;
        kml->best = NO_GEOMETRY;
        xml->line_start = xml_line_number(xml);
        forget_values(kml);
    } else if (kml->placemark_depth == 0) {
        return strcmp(element.name, "NetworkLink") == 0
                   ? intake_note(xml->intake, "links to other files are not followed", xml->error)
                   : TRAJDB_OK;
    } else if (kml->geometry_depth == 0 && geometry_named(element.name) != NO_GEOMETRY) {
        open_geometry(xml, geometry_named(element.name));
    } else if (xml->depth == kml->placemark_depth + 1 && strcmp(element.name, "TimeStamp") == 0) {
        kml->stamp_depth = xml->depth;
    } else if (is_a_time(xml, element.name) || is_a_position(xml, element.name)) {
        xml_want_text(xml, kml->geometry == LINE_STRING ? MAX_ROW_BYTES : XML_SHORT_TEXT);
    }
    return TRAJDB_OK;
}

static Status keep_value(Xml *xml, StringList *values) {
    if (strings_count(values) == MAX_TRACK_POINTS) {
        error_set(xml->error, TRAJDB_BAD_INPUT, "the track is past the limit of 50 million points");
        return intake_stop(xml->intake, xml_line_number(xml), xml->error);
    }
    return strings_add(values, xml_text(xml), xml->error);
}

static Status close_element(Xml *xml, const char *name) {
    Kml *kml = xml->state;
    if (is_a_time(xml, name))
        return keep_value(xml, &kml->times);
    if (is_a_position(xml, name) && kml->geometry == LINE_STRING)
        return add_line_string(xml, xml_text(xml), xml->line_start);
    if (is_a_position(xml, name)) {
        TRY(ARRAY_PUSH(kml->position_lines, xml_line_number(xml), xml->error));
        return keep_value(xml, &kml->positions);
    }
    if (xml->depth == kml->geometry_depth) {
        const Status status = kml->geometry == TRACK ? end_track(xml) : TRAJDB_OK;
        kml->geometry_depth = 0;
        kml->geometry = NO_GEOMETRY;
        return status;
    }
    kml->stamp_depth = xml->depth == kml->stamp_depth ? 0 : kml->stamp_depth;
    return xml->depth == kml->placemark_depth ? end_placemark(xml)
           : xml->depth == 1                  ? end_document(xml)
                                              : TRAJDB_OK;
}

static void free_state(void *state) {
    Kml *kml = state;
    strings_free(&kml->times);
    strings_free(&kml->positions);
    ARRAY_FREE(kml->position_lines);
    ARRAY_FREE(kml->timed_points.vertices);
}

const XmlDialect KML_DIALECT = {"kml", "KML", sizeof(Kml), open_element, close_element, free_state};
