#include "ingest/readers/xml_point.h"

#include "ingest/cells/position.h"

static Status unless_bad(Xml *xml, XmlPoint *point, Status status) {
    point->counts = status == TRAJDB_OK;
    return point->counts ? TRAJDB_OK : intake_bad_row(xml->intake, point->line, xml->error);
}

static Status read_position(Vertex *vertex, Text lat, Text lon, Error *error) {
    TRY(degrees_parse(lat, "ns", &vertex->lat, error));
    TRY(degrees_parse(lon, "ew", &vertex->lon, error));
    return position_check(&vertex->lat, &vertex->lon, "", error);
}

Status xml_point_locate(Xml *xml, XmlPoint *point, Text lat, Text lon) {
    if (!is_missing(lat) || !is_missing(lon))
        return unless_bad(xml, point, read_position(&point->vertex, lat, lon, xml->error));
    xml->intake->report->rows_without_fix++;
    return TRAJDB_OK;
}

Status xml_point_date(Xml *xml, XmlPoint *point, Text time) {
    return point->counts
               ? unless_bad(xml, point,
                            intake_time(xml->intake, time, point->line, &point->vertex.time_us, xml->error))
               : TRAJDB_OK;
}

Status xml_point_add(Xml *xml, const XmlPoint *point) {
    return point->counts ? xml_add_vertex(xml, point->vertex, point->line) : TRAJDB_OK;
}
