// The reader for GPX: each track or route is a line.
#include <expat.h>
#include <limits.h>

#include "ingest/formats.h"
#include "ingest/position.h"

enum { LONGEST_TIME = 4096 };

typedef struct Gpx {
    Intake *intake;
    XML_Parser parser;
    Status status;
    Error *error;
    size_t stalled_bytes;

    // The depths of the open elements of these kinds; 0 for none.
    unsigned depth, line_depth, point_depth, time_depth;
    Shape line;
    uint64_t line_start, point_start;
    Vertex vertex;
    bool point_counts; // it has a fix, and nothing bad so far
    Bytes time;
} Gpx;

static uint64_t line_number(const Gpx *gpx) {
    return XML_GetCurrentLineNumber(gpx->parser);
}

static Text attribute(const XML_Char **attributes, const char *name) {
    for (; attributes[0]; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return text_trim(text_of(attributes[1]));
    return text_of("");
}

static Status read_position(Gpx *gpx, const XML_Char **attributes, Error *error) {
    const Text lat = attribute(attributes, "lat");
    const Text lon = attribute(attributes, "lon");
    if (is_missing(lat) && is_missing(lon)) {
        gpx->intake->report->rows_without_fix++;
        return TRAJDB_OK;
    }
    TRY(degrees_parse(lat, "ns", &gpx->vertex.lat, error));
    TRY(degrees_parse(lon, "ew", &gpx->vertex.lon, error));
    TRY(position_check(&gpx->vertex.lat, &gpx->vertex.lon, "", error));
    gpx->point_counts = true;
    return TRAJDB_OK;
}

static Status unless_bad(Gpx *gpx, Status status, uint64_t line) {
    if (status == TRAJDB_OK)
        return TRAJDB_OK;
    gpx->point_counts = false;
    return intake_bad_row(gpx->intake, line, gpx->error);
}

static Status open_element(Gpx *gpx, const char *name, const XML_Char **attributes) {
    Intake *intake = gpx->intake;
    const Source *source = intake->file.source;
    const char *colon = strrchr(name, ':');
    name = colon ? colon + 1 : name;
    if (++gpx->depth > MAX_NESTING)
        return source_refuse(source, line_number(gpx),
                             "the elements are past the limit of 100 levels of nesting", gpx->error);
    if (gpx->depth == 1 && strcmp(name, "gpx") != 0) {
        intake->file.is_foreign = true;
        return FAIL(gpx->error, TRAJDB_BAD_INPUT,
                    "%s: this is <%s>, not GPX; convert it to GPX, GeoJSON or CSV", source->name,
                    excerpt(text_of(name)).string);
    }
    if (gpx->point_depth > 0) {
        if (gpx->depth == gpx->point_depth + 1 && strcmp(name, "time") == 0) {
            gpx->time_depth = gpx->depth;
            gpx->time.count = 0;
        }
    } else if (gpx->line_depth > 0 && (strcmp(name, "trkpt") == 0 || strcmp(name, "rtept") == 0)) {
        gpx->point_depth = gpx->depth;
        gpx->point_start = line_number(gpx);
        gpx->vertex.time_us = TRAJDB_NO_TIME;
        gpx->point_counts = false;
        return unless_bad(gpx, read_position(gpx, attributes, gpx->error), gpx->point_start);
    } else if (gpx->depth == 2 && (strcmp(name, "trk") == 0 || strcmp(name, "rte") == 0)) {
        gpx->line_depth = gpx->depth;
        gpx->line_start = line_number(gpx);
        gpx->line.vertices.count = 0;
    } else if (gpx->depth == 2 && strcmp(name, "wpt") == 0) {
        return intake_note(intake, "waypoints are ignored", gpx->error);
    }
    return TRAJDB_OK;
}

static Status close_element(Gpx *gpx) {
    Intake *intake = gpx->intake;
    const unsigned depth = gpx->depth--;
    if (depth == gpx->time_depth) {
        gpx->time_depth = 0;
        Text time = text_skip_space((Text){gpx->time.items, gpx->time.count});
        while (time.length > 0 && is_space(time.bytes[time.length - 1]))
            time.length--;
        const uint64_t line = gpx->point_start;
        if (gpx->point_counts)
            return unless_bad(gpx, intake_time(intake, time, line, &gpx->vertex.time_us, gpx->error), line);
    } else if (depth == gpx->point_depth) {
        gpx->point_depth = 0;
        if (gpx->point_counts && shape_add(&gpx->line, gpx->vertex, gpx->error) != TRAJDB_OK)
            return intake_stop(intake, gpx->point_start, gpx->error);
    } else if (depth == gpx->line_depth) {
        gpx->line_depth = 0;
        const Point unnamed = {.keywords = text_of(""), .text = text_of("")};
        return intake_line(intake, &gpx->line, &unnamed, gpx->line_start, gpx->error);
    }
    return TRAJDB_OK;
}

// ---- Expat's callbacks, which may still come after it is told to stop ----

static void after_event(Gpx *gpx, Status status) {
    gpx->stalled_bytes = 0;
    gpx->status = status;
    if (status != TRAJDB_OK)
        (void)XML_StopParser(gpx->parser, XML_FALSE); // it fails only if it has stopped already
}

static void on_start(void *context, const XML_Char *name, const XML_Char **attributes) {
    Gpx *gpx = context;
    if (gpx->status == TRAJDB_OK)
        after_event(gpx, open_element(gpx, name, attributes));
}

static void on_end(void *context, const XML_Char *name) {
    (void)name;
    Gpx *gpx = context;
    if (gpx->status == TRAJDB_OK)
        after_event(gpx, close_element(gpx));
}

static void on_text(void *context, const XML_Char *text, int length) {
    Gpx *gpx = context;
    const size_t wanted = gpx->time_depth > 0 ? MIN((size_t)length, LONGEST_TIME - gpx->time.count) : 0;
    if (gpx->status == TRAJDB_OK)
        after_event(gpx, bytes_append(&gpx->time, text, wanted, gpx->error));
}

static Status parse_error(const Gpx *gpx, const Source *source) {
    const enum XML_Error code = XML_GetErrorCode(gpx->parser);
    if (gpx->status != TRAJDB_OK)
        return gpx->status;
    if (code == XML_ERROR_NO_MEMORY)
        return FAIL(gpx->error, TRAJDB_NO_MEMORY, "out of memory for %s", source->name);
    const bool is_cut =
        code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN || code == XML_ERROR_PARTIAL_CHAR;
    gpx->intake->file.is_foreign = code == XML_ERROR_NO_ELEMENTS && gpx->depth == 0;
    if (is_cut)
        return source_refuse(source, line_number(gpx),
                             gpx->depth > 0 ? "the GPX is cut short; get the whole file"
                                            : "there is no GPX in it",
                             gpx->error);
    const bool may_be_encoding = code == XML_ERROR_INVALID_TOKEN || code == XML_ERROR_UNKNOWN_ENCODING ||
                                 code == XML_ERROR_INCORRECT_ENCODING;
    return FAIL(gpx->error, TRAJDB_BAD_INPUT, "%s:%lu: malformed XML: %s%s", source->name,
                XML_GetCurrentLineNumber(gpx->parser), XML_ErrorString(code),
                may_be_encoding ? "; if the text is not UTF-8, name its --encoding" : "");
}

static Status parse(Gpx *gpx, Source *source) {
    TRY(ARRAY_RESERVE(gpx->time, 1, gpx->error));
    XML_SetUserData(gpx->parser, gpx);
    XML_SetElementHandler(gpx->parser, on_start, on_end);
    XML_SetCharacterDataHandler(gpx->parser, on_text);
    // Some writers put space before the declaration, which XML forbids.
    Text start = text_skip_space(source_unread(source));
    if (text_take_prefix(&start, "<?xml"))
        source_consume_to(source, text_skip_space(source_unread(source)).bytes);
    do {
        TRY(source_fill_for_parser(source, gpx->stalled_bytes, line_number(gpx), gpx->error));
        const Text piece = source_unread(source);
        gpx->stalled_bytes += piece.length;
        if (XML_Parse(gpx->parser, piece.bytes, (int)piece.length, source_ended(source)) != XML_STATUS_OK)
            return parse_error(gpx, source);
        source_consume_to(source, text_end(piece));
    } while (!source_ended(source));
    return TRAJDB_OK;
}

Status gpx_read(Intake *intake, Source *source, Error *error) {
    // Without --encoding, the XML declaration names it.
    Gpx gpx = {
        .intake = intake, .parser = XML_ParserCreate(source->encoding ? "UTF-8" : NULL), .error = error};
    if (!gpx.parser)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for %s", source->name);
    const Status status = parse(&gpx, source);
    XML_ParserFree(gpx.parser);
    ARRAY_FREE(gpx.line.vertices);
    ARRAY_FREE(gpx.time);
    return status;
}
