// Garmin's TCX, in which each activity or course is a line, with all its laps and tracks joined.
#include "ingest/readers/xml_point.h"

enum { TIME, LAT, LON, VALUES };

static const char *const VALUE_NAMES[VALUES] = {"Time", "LatitudeDegrees", "LongitudeDegrees"};

typedef struct Tcx {
    unsigned point_depth, extension_depth; // 0 for none
    XmlPoint point;
    Bytes values[VALUES];
} Tcx;

// Returns VALUES unless the element is one of a track point's values. Laps and course points have positions
// too.
static size_t value_named(const Xml *xml, const char *name) {
    const Tcx *tcx = xml->state;
    size_t value = tcx->point_depth > 0 ? 0 : VALUES;
    while (value < VALUES && strcmp(name, VALUE_NAMES[value]) != 0)
        value++;
    return value;
}

// The way between two sports of a triathlon is a lap outside any activity.
static bool holds_a_line(const char *name) {
    return strcmp(name, "Activity") == 0 || strcmp(name, "Course") == 0 || strcmp(name, "Transition") == 0;
}

static Status open_element(Xml *xml, XmlElement element) {
    Tcx *tcx = xml->state;
    if (tcx->extension_depth > 0)
        return TRAJDB_OK;
    if (strcmp(element.name, "Extensions") == 0) {
        tcx->extension_depth = xml->depth;
    } else if (value_named(xml, element.name) < VALUES) {
        xml_want_text(xml, XML_SHORT_TEXT);
    } else if (strcmp(element.name, "Trackpoint") == 0 && tcx->point_depth == 0) {
        tcx->point_depth = xml->depth;
        tcx->point = xml_point_start(xml);
        for (size_t value = 0; value < VALUES; value++)
            tcx->values[value].count = 0;
    } else if (holds_a_line(element.name)) {
        xml->line_start = xml_line_number(xml);
    }
    return TRAJDB_OK;
}

static Text value_of(const Tcx *tcx, size_t value) {
    return tcx->values[value].count > 0 ? (Text){tcx->values[value].items, tcx->values[value].count}
                                        : text_of("");
}

static Status close_element(Xml *xml, const char *name) {
    Tcx *tcx = xml->state;
    if (tcx->extension_depth > 0) {
        tcx->extension_depth = xml->depth == tcx->extension_depth ? 0 : tcx->extension_depth;
        return TRAJDB_OK;
    }
    const size_t value = value_named(xml, name);
    if (value < VALUES) {
        tcx->values[value].count = 0;
        return bytes_append(&tcx->values[value], xml_text(xml).bytes, xml_text(xml).length, xml->error);
    }
    if (xml->depth != tcx->point_depth)
        return holds_a_line(name) || xml->depth == 1 ? xml_end_line(xml) : TRAJDB_OK;
    tcx->point_depth = 0;
    TRY(xml_point_locate(xml, &tcx->point, value_of(tcx, LAT), value_of(tcx, LON)));
    TRY(xml_point_date(xml, &tcx->point, value_of(tcx, TIME)));
    return xml_point_add(xml, &tcx->point);
}

static void free_state(void *tcx) {
    for (size_t value = 0; value < VALUES; value++)
        ARRAY_FREE(((Tcx *)tcx)->values[value]);
}

const XmlDialect TCX_DIALECT = {
    "TrainingCenterDatabase", "TCX", sizeof(Tcx), open_element, close_element, free_state};
