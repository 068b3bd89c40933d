#include "ingest/readers/xml.h"

#include <expat.h>
#include <inttypes.h>

#include "ingest/readers/formats.h"

enum { LONGEST_ENTITY = 10 };

static const XmlDialect *const DIALECTS[] = {&GPX_DIALECT, &TCX_DIALECT, &KML_DIALECT};

typedef struct Parsing {
    Xml xml; // first, so that a dialect's pointer is one to this
    const XmlDialect *dialect;
    XML_Parser parser;
    Status status;
    size_t stalled_bytes;
    Text piece; // being parsed
    XML_Index piece_start;
    bool had_bare_ampersand;

    unsigned text_depth; // of the element whose text is wanted, or 0
    size_t most_text_bytes;
    Bytes text;
} Parsing;

// ---- For the dialects ----

uint64_t xml_line_number(const Xml *xml) {
    return XML_GetCurrentLineNumber(((const Parsing *)xml)->parser);
}

void xml_want_text(Xml *xml, size_t most_bytes) {
    Parsing *parsing = (Parsing *)xml;
    parsing->text_depth = xml->depth;
    parsing->most_text_bytes = most_bytes;
    parsing->text.count = 0;
}

Text xml_text(const Xml *xml) {
    const Parsing *parsing = (const Parsing *)xml;
    Text text = text_skip_space((Text){parsing->text.items, parsing->text.count});
    while (text.length > 0 && is_space(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

Status xml_add_vertex(Xml *xml, Vertex vertex, uint64_t line) {
    return shape_add(&xml->line, vertex, xml->error) == TRAJDB_OK
               ? TRAJDB_OK
               : intake_stop(xml->intake, line, xml->error);
}

Status xml_end_line(Xml *xml) {
    TRY(intake_unnamed_line(xml->intake, &xml->line, xml->line_start, xml->error));
    shape_clear(&xml->line);
    return TRAJDB_OK;
}

// ---- Elements ----

static Status refuse(const Parsing *parsing, const char *cause) {
    return source_refuse(parsing->xml.intake->file.source, xml_line_number(&parsing->xml), cause,
                         parsing->xml.error);
}

static Status choose_dialect(Parsing *parsing, const char *root) {
    Xml *xml = &parsing->xml;
    for (size_t i = 0; i < COUNT_OF(DIALECTS); i++) {
        if (strcmp(root, DIALECTS[i]->root) != 0)
            continue;
        char *state = NULL;
        TRY(ALLOCATE(state, DIALECTS[i]->state_size, xml->error));
        xml->state = state;
        parsing->dialect = DIALECTS[i];
        return TRAJDB_OK;
    }
    xml->intake->file.is_foreign = true;
    return FAIL(xml->error, TRAJDB_BAD_INPUT,
                "%s: this is <%s>, not GPX, TCX or KML; convert it to one of those, or to CSV",
                xml->intake->file.source->name, excerpt(text_of(root)).string);
}

static const char *without_prefix(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static Status open_element(Parsing *parsing, const char *name, const XML_Char **attributes) {
    const char *own = without_prefix(name);
    if (++parsing->xml.depth > MAX_NESTING)
        return refuse(parsing, "the elements are past the limit of 100 levels of nesting");
    if (parsing->xml.depth == 1)
        TRY(choose_dialect(parsing, own));
    return parsing->dialect->open(&parsing->xml,
                                  (XmlElement){text_between(name, own - (own > name)), own, attributes});
}

static Status close_element(Parsing *parsing, const char *name) {
    TRY(parsing->dialect->close(&parsing->xml, without_prefix(name)));
    if (parsing->xml.depth-- == parsing->text_depth)
        parsing->text_depth = 0;
    return TRAJDB_OK;
}

static Status take_text(Parsing *parsing, Text text) {
    if (parsing->text_depth == 0)
        return TRAJDB_OK;
    if (text.length > parsing->most_text_bytes - parsing->text.count)
        return refuse(parsing, parsing->most_text_bytes == XML_SHORT_TEXT
                                   ? "a time or a coordinate is past the limit of 64 KiB"
                                   : "a list of coordinates is past the limit of 256 MiB");
    return bytes_append(&parsing->text, text.bytes, text.length, parsing->xml.error);
}

// ---- Expat's callbacks, which may still come after it is told to stop ----

static void after_event(Parsing *parsing, Status status) {
    parsing->stalled_bytes = 0;
    parsing->status = status;
    if (status != TRAJDB_OK)
        (void)XML_StopParser(parsing->parser, XML_FALSE); // it fails only if it has stopped already
}

static void on_start(void *context, const XML_Char *name, const XML_Char **attributes) {
    Parsing *parsing = context;
    if (parsing->status == TRAJDB_OK)
        after_event(parsing, open_element(parsing, name, attributes));
}

static void on_end(void *context, const XML_Char *name) {
    Parsing *parsing = context;
    if (parsing->status == TRAJDB_OK)
        after_event(parsing, close_element(parsing, name));
}

static void on_text(void *context, const XML_Char *text, int length) {
    Parsing *parsing = context;
    if (parsing->status == TRAJDB_OK)
        after_event(parsing, take_text(parsing, (Text){text, (size_t)length}));
}

// ---- The file ----

static const char *remedy_for(const Parsing *parsing, enum XML_Error code) {
    static const char NAME_THE_ENCODING[] = "; if the text is not UTF-8, name its ⟦encoding⟧";
    if (code == XML_ERROR_UNKNOWN_ENCODING || code == XML_ERROR_INCORRECT_ENCODING)
        return NAME_THE_ENCODING;
    if (code == XML_ERROR_UNDEFINED_ENTITY)
        return "; write the character itself, or a plain & as &amp;";
    const XML_Index offset = XML_GetCurrentByteIndex(parsing->parser) - parsing->piece_start;
    if (code != XML_ERROR_INVALID_TOKEN || offset < 0 || (size_t)offset >= parsing->piece.length)
        return "";
    const char *at = parsing->piece.bytes + offset;
    if ((unsigned char)*at >= 0x80)
        return NAME_THE_ENCODING;
    if (*at == '\0')
        return "; it has a NUL byte there, as a file does whose writing was cut off";
    // Expat stops at the first character that cannot belong to an entity's name.
    while (at > parsing->piece.bytes && !strchr("&<>;\"' \t\r\n", at[-1]))
        at--;
    return at > parsing->piece.bytes && at[-1] == '&'
               ? "; it has a bare ampersand, and & must be written &amp;"
               : "";
}

static Status parse_error(Parsing *parsing, const Source *source) {
    const enum XML_Error code = XML_GetErrorCode(parsing->parser);
    if (parsing->status != TRAJDB_OK)
        return parsing->status;
    if (code == XML_ERROR_NO_MEMORY)
        return FAIL(parsing->xml.error, TRAJDB_NO_MEMORY, "out of memory for %s", source->name);
    parsing->xml.intake->file.is_foreign = code == XML_ERROR_NO_ELEMENTS && parsing->xml.depth == 0;
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN || code == XML_ERROR_PARTIAL_CHAR ||
        code == XML_ERROR_UNCLOSED_CDATA_SECTION)
        error_set(parsing->xml.error, TRAJDB_BAD_INPUT,
                  parsing->xml.depth > 0 ? "%s:%" PRIu64 ": the %s is cut short; get the whole file"
                                         : "%s:%" PRIu64 ": there is no %s in it",
                  source->name, xml_line_number(&parsing->xml),
                  parsing->dialect ? parsing->dialect->name : "XML");
    else
        error_set(parsing->xml.error, TRAJDB_BAD_INPUT, "%s:%lu: malformed XML: %s%s", source->name,
                  XML_GetCurrentLineNumber(parsing->parser), XML_ErrorString(code),
                  remedy_for(parsing, code));
    TRY(intake_broken_file(parsing->xml.intake, parsing->xml.error));
    return xml_end_line(&parsing->xml);
}

// For --skip-bad. Writers leave a bare & in names and links, which trajdb does not read, so it can be
// blanked.
static void blank_bare_ampersands(Parsing *parsing, Source *source) {
    char *end = source->text->window.items + source->text->window.count;
    for (char *at = end - source_unread(source).length; (at = memchr(at, '&', (size_t)(end - at))); at++) {
        const Text rest = text_between(at + 1, end);
        const char *semicolon = memchr(rest.bytes, ';', MIN(rest.length, LONGEST_ENTITY));
        if (semicolon && (rest.bytes[0] == '#' ||
                          text_is_among(text_between(rest.bytes, semicolon), "amp lt gt quot apos")))
            continue;
        *at = ' ';
        // An entity may just be cut in two by the end of the window.
        if (!parsing->had_bare_ampersand && (rest.length >= LONGEST_ENTITY || source_ended(source))) {
            monitor_warn(parsing->xml.intake->monitor, "%s: passed over an & that is not written &amp;",
                         source->name);
            parsing->had_bare_ampersand = true;
        }
    }
}

static Status parse(Parsing *parsing, Source *source) {
    TRY(ARRAY_RESERVE(parsing->text, 1, parsing->xml.error));
    XML_SetUserData(parsing->parser, parsing);
    XML_SetElementHandler(parsing->parser, on_start, on_end);
    XML_SetCharacterDataHandler(parsing->parser, on_text);
    // Some writers put space before the declaration, which XML forbids.
    Text start = text_skip_space(source_unread(source));
    if (text_take_prefix(&start, "<?xml"))
        source_consume_to(source, text_skip_space(source_unread(source)).bytes);
    do {
        TRY(source_fill_for_parser(source, parsing->stalled_bytes, xml_line_number(&parsing->xml),
                                   parsing->xml.error));
        if (parsing->xml.intake->options->skip_bad)
            blank_bare_ampersands(parsing, source);
        const Text piece = source_unread(source);
        parsing->stalled_bytes += piece.length;
        parsing->piece_start += (XML_Index)parsing->piece.length;
        parsing->piece = piece;
        if (XML_Parse(parsing->parser, piece.bytes, (int)piece.length, source_ended(source)) != XML_STATUS_OK)
            return parse_error(parsing, source);
        source_consume_to(source, text_end(piece));
    } while (!source_ended(source));
    return TRAJDB_OK;
}

Status xml_read(Intake *intake, Source *source, Error *error) {
    // Without --encoding, the XML declaration names it.
    Parsing parsing = {.xml = {.intake = intake, .error = error},
                       .parser = XML_ParserCreate(source->encoding ? "UTF-8" : NULL)};
    if (!parsing.parser)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for %s", source->name);
    const Status status = parse(&parsing, source);
    XML_ParserFree(parsing.parser);
    if (parsing.dialect && parsing.dialect->free)
        parsing.dialect->free(parsing.xml.state);
    free(parsing.xml.state);
    ARRAY_FREE(parsing.xml.line.vertices);
    ARRAY_FREE(parsing.text);
    return status;
}
