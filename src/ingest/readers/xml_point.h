// A point of a format in XML, which counts as a row: if it is bad, skip_bad drops it and keeps the rest of
// its line.
#pragma once

#include "ingest/readers/xml.h"

typedef struct XmlPoint {
    Vertex vertex;
    uint64_t line;
    bool counts; // it has a fix, and nothing bad so far
} XmlPoint;

static inline XmlPoint xml_point_start(const Xml *xml) {
    return (XmlPoint){.vertex.time_us = TRAJDB_NO_TIME, .line = xml_line_number(xml)};
}

// Call these three in this order. With both coordinates missing, the point has no fix.
Status xml_point_locate(Xml *xml, XmlPoint *point, Text lat, Text lon);
Status xml_point_date(Xml *xml, XmlPoint *point, Text time);
Status xml_point_add(Xml *xml, const XmlPoint *point);
