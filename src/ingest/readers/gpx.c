// GPX, in which each track or route is a line.
#include "ingest/readers/xml_point.h"

enum { MOST_PREFIXES = 8 };

typedef struct Gpx {
    Excerpt space;           // the root's namespace
    StringList own_prefixes; // that the root binds to it

    // The depths of the open elements of these kinds; 0 for none.
    unsigned line_depth, point_depth, time_depth, foreign_depth;
    bool is_route;
    XmlPoint point;
} Gpx;

static Text attribute(const char *const *attributes, const char *name) {
    for (; attributes[0]; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return text_trim(text_of(attributes[1]));
    return text_of("");
}

// ---- Namespaces ----
//
// Expat's own handling refuses a prefix that is not declared, as many writers leave one.

// The prefix that an attribute such as xmlns:v declares; false for any other attribute.
static bool declares(const char *attribute_name, Text *prefix) {
    *prefix = text_of(attribute_name);
    return text_take_prefix(prefix, "xmlns") && (prefix->length == 0 || text_take_prefix(prefix, ":"));
}

static bool is_gpx_namespace(const Gpx *gpx, const char *space) {
    return space[0] == '\0' || strcmp(space, gpx->space.string) == 0 ||
           strcasestr(space, "topografix.com/GPX/1/");
}

static Status read_root_namespaces(Gpx *gpx, Text own_prefix, const char *const *attributes, Error *error) {
    TRY(strings_add(&gpx->own_prefixes, own_prefix, error));
    Text prefix;
    for (const char *const *pair = attributes; pair[0]; pair += 2)
        if (declares(pair[0], &prefix) && text_equal(prefix, own_prefix))
            gpx->space = excerpt(text_of(pair[1]));
    for (const char *const *pair = attributes; pair[0] && strings_count(&gpx->own_prefixes) < MOST_PREFIXES;
         pair += 2)
        if (declares(pair[0], &prefix) && is_gpx_namespace(gpx, pair[1]))
            TRY(strings_add(&gpx->own_prefixes, prefix, error));
    return TRAJDB_OK;
}

static bool is_own_element(const Gpx *gpx, Text own_prefix, const char *const *attributes) {
    Text prefix;
    for (; attributes[0]; attributes += 2)
        if (declares(attributes[0], &prefix) && text_equal(prefix, own_prefix))
            return is_gpx_namespace(gpx, attributes[1]);
    bool is_own = own_prefix.length == 0;
    for (size_t i = 0; !is_own && i < strings_count(&gpx->own_prefixes); i++)
        is_own = text_equal(strings_at(&gpx->own_prefixes, i), own_prefix);
    return is_own;
}

// ---- Elements ----

static Status open_time(Xml *xml) {
    Gpx *gpx = xml->state;
    Intake *intake = xml->intake;
    if (gpx->is_route)
        return intake_note(intake, "the times of a route say when its points were made, and are ignored",
                           xml->error);
    gpx->time_depth = xml->depth;
    xml_want_text(xml, XML_SHORT_TEXT);
    if (option_names_columns(intake->options->time) && text_is(text_of(intake->options->time), "time"))
        intake->option_uses |= USES_TIME_COLUMN;
    return TRAJDB_OK;
}

static Status open_element(Xml *xml, XmlElement element) {
    Gpx *gpx = xml->state;
    const char *name = element.name;
    if (xml->depth == 1)
        return read_root_namespaces(gpx, element.prefix, element.attributes, xml->error);
    if (gpx->foreign_depth > 0)
        return TRAJDB_OK;
    if (!is_own_element(gpx, element.prefix, element.attributes) || strcmp(name, "extensions") == 0) {
        gpx->foreign_depth = xml->depth;
    } else if (gpx->point_depth > 0) {
        return xml->depth == gpx->point_depth + 1 && strcmp(name, "time") == 0 ? open_time(xml) : TRAJDB_OK;
    } else if (gpx->line_depth > 0 && (strcmp(name, "trkpt") == 0 || strcmp(name, "rtept") == 0)) {
        gpx->point_depth = xml->depth;
        gpx->point = xml_point_start(xml);
        return xml_point_locate(xml, &gpx->point, attribute(element.attributes, "lat"),
                                attribute(element.attributes, "lon"));
    } else if (xml->depth == 2 && (strcmp(name, "trk") == 0 || strcmp(name, "rte") == 0)) {
        gpx->line_depth = xml->depth;
        gpx->is_route = strcmp(name, "rte") == 0;
        xml->line_start = xml_line_number(xml);
    } else if (xml->depth == 2 && strcmp(name, "wpt") == 0) {
        return intake_note(xml->intake, "waypoints are ignored", xml->error);
    }
    return TRAJDB_OK;
}

static Status close_element(Xml *xml, const char *name) {
    (void)name;
    Gpx *gpx = xml->state;
    if (xml->depth == gpx->foreign_depth) {
        gpx->foreign_depth = 0;
    } else if (xml->depth == gpx->time_depth) {
        gpx->time_depth = 0;
        return xml_point_date(xml, &gpx->point, xml_text(xml));
    } else if (xml->depth == gpx->point_depth) {
        gpx->point_depth = 0;
        return xml_point_add(xml, &gpx->point);
    } else if (xml->depth == gpx->line_depth) {
        gpx->line_depth = 0;
        return xml_end_line(xml);
    }
    return TRAJDB_OK;
}

static void free_state(void *gpx) {
    strings_free(&((Gpx *)gpx)->own_prefixes);
}

const XmlDialect GPX_DIALECT = {"gpx", "GPX", sizeof(Gpx), open_element, close_element, free_state};
