// The reader for GPX: each track or route is a line.
#include <expat.h>
#include <limits.h>

#include "ingest/cells/position.h"
#include "ingest/readers/formats.h"

enum { LONGEST_TIME = 4096, LONGEST_ENTITY = 10, MOST_PREFIXES = 8 };

typedef struct Gpx {
    Intake *intake;
    XML_Parser parser;
    Status status;
    Error *error;
    size_t stalled_bytes;
    Text piece; // being parsed
    XML_Index piece_start;
    Excerpt space;           // the root's namespace
    StringList own_prefixes; // that the root binds to it

    // The depths of the open elements of these kinds; 0 for none.
    unsigned depth, line_depth, point_depth, time_depth, foreign_depth;
    bool is_route, had_bare_ampersand;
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

// ---- Namespaces. Expat's own handling refuses a prefix that is not declared, as many writers leave one.
// ----

// The prefix that an attribute such as xmlns:v declares; false for any other attribute.
static bool declares(const char *attribute_name, Text *prefix) {
    *prefix = text_of(attribute_name);
    return text_take_prefix(prefix, "xmlns") && (prefix->length == 0 || text_take_prefix(prefix, ":"));
}

static bool is_gpx_namespace(const Gpx *gpx, const char *space) {
    return space[0] == '\0' || strcmp(space, gpx->space.string) == 0 ||
           strcasestr(space, "topografix.com/GPX/1/");
}

static Status read_root_namespaces(Gpx *gpx, Text own_prefix, const XML_Char **attributes) {
    TRY(strings_add(&gpx->own_prefixes, own_prefix, gpx->error));
    Text prefix;
    for (const XML_Char **pair = attributes; pair[0]; pair += 2)
        if (declares(pair[0], &prefix) && text_equal(prefix, own_prefix))
            gpx->space = excerpt(text_of(pair[1]));
    for (const XML_Char **pair = attributes; pair[0] && strings_count(&gpx->own_prefixes) < MOST_PREFIXES;
         pair += 2)
        if (declares(pair[0], &prefix) && is_gpx_namespace(gpx, pair[1]))
            TRY(strings_add(&gpx->own_prefixes, prefix, gpx->error));
    return TRAJDB_OK;
}

static bool is_own_element(const Gpx *gpx, Text own_prefix, const XML_Char **attributes) {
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

static Status end_line(Gpx *gpx) {
    gpx->line_depth = 0;
    const Point unnamed = {.keywords = text_of(""), .text = text_of("")};
    return intake_line(gpx->intake, &gpx->line, &unnamed, gpx->line_start, gpx->error);
}

static Status open_element(Gpx *gpx, const char *name, const XML_Char **attributes) {
    Intake *intake = gpx->intake;
    const Source *source = intake->file.source;
    const char *colon = strrchr(name, ':');
    const Text prefix = text_between(name, colon ? colon : name);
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
    if (gpx->depth == 1)
        return read_root_namespaces(gpx, prefix, attributes);
    if (gpx->foreign_depth > 0)
        return TRAJDB_OK;
    if (!is_own_element(gpx, prefix, attributes) || strcmp(name, "extensions") == 0) {
        gpx->foreign_depth = gpx->depth;
    } else if (gpx->point_depth > 0) {
        if (gpx->depth != gpx->point_depth + 1 || strcmp(name, "time") != 0)
            return TRAJDB_OK;
        if (gpx->is_route)
            return intake_note(intake, "the times of a route say when its points were made, and are ignored",
                               gpx->error);
        gpx->time_depth = gpx->depth;
        gpx->time.count = 0;
        if (option_names_columns(intake->options->time) && text_is(text_of(intake->options->time), "time"))
            intake->option_uses |= USES_TIME_COLUMN;
    } else if (gpx->line_depth > 0 && (strcmp(name, "trkpt") == 0 || strcmp(name, "rtept") == 0)) {
        gpx->point_depth = gpx->depth;
        gpx->point_start = line_number(gpx);
        gpx->vertex.time_us = TRAJDB_NO_TIME;
        gpx->point_counts = false;
        return unless_bad(gpx, read_position(gpx, attributes, gpx->error), gpx->point_start);
    } else if (gpx->depth == 2 && (strcmp(name, "trk") == 0 || strcmp(name, "rte") == 0)) {
        gpx->line_depth = gpx->depth;
        gpx->line_start = line_number(gpx);
        gpx->is_route = strcmp(name, "rte") == 0;
        shape_clear(&gpx->line);
    } else if (gpx->depth == 2 && strcmp(name, "wpt") == 0) {
        return intake_note(intake, "waypoints are ignored", gpx->error);
    }
    return TRAJDB_OK;
}

static Status close_element(Gpx *gpx) {
    Intake *intake = gpx->intake;
    const unsigned depth = gpx->depth--;
    if (depth == gpx->foreign_depth) {
        gpx->foreign_depth = 0;
    } else if (depth == gpx->time_depth) {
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
        return end_line(gpx);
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

static const char *remedy_for(const Gpx *gpx, enum XML_Error code) {
    static const char NAME_THE_ENCODING[] = "; if the text is not UTF-8, name its ⟦encoding⟧";
    if (code == XML_ERROR_UNKNOWN_ENCODING || code == XML_ERROR_INCORRECT_ENCODING)
        return NAME_THE_ENCODING;
    if (code == XML_ERROR_UNDEFINED_ENTITY)
        return "; write the character itself, or a plain & as &amp;";
    const XML_Index offset = XML_GetCurrentByteIndex(gpx->parser) - gpx->piece_start;
    if (code != XML_ERROR_INVALID_TOKEN || offset < 0 || (size_t)offset >= gpx->piece.length)
        return "";
    const char *at = gpx->piece.bytes + offset;
    if ((unsigned char)*at >= 0x80)
        return NAME_THE_ENCODING;
    if (*at == '\0')
        return "; it has a NUL byte there, as a file does whose writing was cut off";
    // Expat stops at the first character that cannot belong to an entity's name.
    while (at > gpx->piece.bytes && !strchr("&<>;\"' \t\r\n", at[-1]))
        at--;
    return at > gpx->piece.bytes && at[-1] == '&' ? "; it has a bare ampersand, and & must be written &amp;"
                                                  : "";
}

static Status parse_error(Gpx *gpx, const Source *source) {
    const enum XML_Error code = XML_GetErrorCode(gpx->parser);
    if (gpx->status != TRAJDB_OK)
        return gpx->status;
    if (code == XML_ERROR_NO_MEMORY)
        return FAIL(gpx->error, TRAJDB_NO_MEMORY, "out of memory for %s", source->name);
    gpx->intake->file.is_foreign = code == XML_ERROR_NO_ELEMENTS && gpx->depth == 0;
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN || code == XML_ERROR_PARTIAL_CHAR ||
        code == XML_ERROR_UNCLOSED_CDATA_SECTION)
        (void)source_refuse(source, line_number(gpx),
                            gpx->depth > 0 ? "the GPX is cut short; get the whole file"
                                           : "there is no GPX in it",
                            gpx->error);
    else
        error_set(gpx->error, TRAJDB_BAD_INPUT, "%s:%lu: malformed XML: %s%s", source->name,
                  XML_GetCurrentLineNumber(gpx->parser), XML_ErrorString(code), remedy_for(gpx, code));
    TRY(intake_broken_file(gpx->intake, gpx->error));
    return gpx->line_depth > 0 ? end_line(gpx) : TRAJDB_OK;
}

// For --skip-bad. Writers leave a bare & in names and links, which trajdb does not read, so it can be
// blanked.
static void blank_bare_ampersands(Gpx *gpx, Source *source) {
    char *end = source->text->window.items + source->text->window.count;
    for (char *at = end - source_unread(source).length; (at = memchr(at, '&', (size_t)(end - at))); at++) {
        const Text rest = text_between(at + 1, end);
        const char *semicolon = memchr(rest.bytes, ';', MIN(rest.length, LONGEST_ENTITY));
        if (semicolon && (rest.bytes[0] == '#' ||
                          text_is_among(text_between(rest.bytes, semicolon), "amp lt gt quot apos")))
            continue;
        *at = ' ';
        // An entity may just be cut in two by the end of the window.
        if (!gpx->had_bare_ampersand && (rest.length >= LONGEST_ENTITY || source_ended(source))) {
            monitor_warn(gpx->intake->monitor, "%s: passed over an & that is not written &amp;",
                         source->name);
            gpx->had_bare_ampersand = true;
        }
    }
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
        if (gpx->intake->options->skip_bad)
            blank_bare_ampersands(gpx, source);
        const Text piece = source_unread(source);
        gpx->stalled_bytes += piece.length;
        gpx->piece_start += (XML_Index)gpx->piece.length;
        gpx->piece = piece;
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
    strings_free(&gpx.own_prefixes);
    return status;
}
