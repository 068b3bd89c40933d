#include "ingest/json/json.h"

#include <inttypes.h>

// RFC 8142 puts this character before each value of a sequence.
enum { RECORD_SEPARATOR = 0x1E };

enum { ESCAPE_BYTES = 6, PAIR_BYTES = 2 * ESCAPE_BYTES };

uint64_t json_line(Json *json) {
    const char *end = json->parser.at;
    for (const char *at = json->counted; at < end && (at = memchr(at, '\n', (size_t)(end - at))); at++)
        json->line++;
    json->counted = end;
    return json->line;
}

// ---- Text for the parser ----

// Whether it starts with an escape for a surrogate whose second digit is among these.
static bool escapes_a_surrogate(Text text, const char *digits) {
    return text.length >= ESCAPE_BYTES && text_take_word(&text, "\\ud") &&
           strchr(digits, ascii_lower(text.bytes[0]));
}

// JavaScript cuts strings in the middle of a character, and the parser would refuse the file for such a half.
// As a NUL, the half is refused only where its string is used. Returns the text up to an escape that is
// unfinished.
static Text mend_escapes(Text text, bool is_final) {
    const char *end = text_end(text);
    for (const char *at = text.bytes; at < end && (at = memchr(at, '\\', (size_t)(end - at)));) {
        if (end - at < PAIR_BYTES && !is_final)
            return text_between(text.bytes, at);
        const bool is_first_half = escapes_a_surrogate(text_between(at, end), "89ab");
        const bool is_pair =
            is_first_half && escapes_a_surrogate(text_between(at + ESCAPE_BYTES, end), "cdef");
        if (!is_pair && (is_first_half || escapes_a_surrogate(text_between(at, end), "cdef")))
            memset((char *)at + 2, '0', 4);
        at += is_pair ? PAIR_BYTES : MIN(2, end - at);
    }
    return text;
}

// The parser holds all that it has read since the latest token.
static Status bring_text(Json *json) {
    Source *source = json->source;
    json_line(json);
    source_consume_to(source, json->parser.at);
    if (source_position(source) - json->latest_token > MAX_ROW_BYTES)
        return source_refuse(source, json->line,
                             "the JSON has no string or number in 256 MiB, which is past the limit",
                             json->error);
    TRY(source_fill_for_parser(source, source_position(source) - json->latest_event, json->line,
                               json->error));
    const Text unread = source_unread(source);
    const Text valid = {unread.bytes, text_valid_length(unread)};
    const Text piece = mend_escapes(valid, (source_ended(source) && !source->is_cut_short) ||
                                               unread.length - valid.length >= 4);
    json->counted = json->parser.at = piece.bytes;
    json->parser.end = text_end(piece);
    json->breaks_off = piece.length == 0 && unread.length > 0;
    return json->breaks_off ? source_require_text(source, unread, json->line, json->error) : TRAJDB_OK;
}

static bool refill(JsonParser *parser) {
    Json *json = (Json *)parser;
    if (json->status == TRAJDB_OK)
        json->status = bring_text(json);
    return json->status == TRAJDB_OK && parser->at < parser->end;
}

// ---- Events ----

static bool emit(JsonParser *parser, JsonEvent event, const char *text, size_t length) {
    Json *json = (Json *)parser;
    const bool opens = event == JSON_OBJECT || event == JSON_ARRAY;
    if (json->status != TRAJDB_OK)
        return false;
    json->status = opens && json->depth == MAX_NESTING
                       ? source_refuse(json->source, json_line(json),
                                       "the JSON is past the limit of 100 levels of nesting", json->error)
                       : json->handle(json->context, event, (Text){text, length}, json->error);
    json->depth = json->depth + opens - (event == JSON_END);
    json->latest_event = json_position(json);
    if (event >= JSON_NUMBER && event <= JSON_KEY)
        json->latest_token = json->latest_event;
    return json->status == TRAJDB_OK;
}

static bool has_another_value(Json *json) {
    JsonParser *parser = &json->parser;
    while (parser->at < parser->end || refill(parser)) {
        if (!is_space(*parser->at) && *parser->at != RECORD_SEPARATOR)
            return true;
        parser->at++;
        json->latest_event = json->latest_token = json_position(json);
    }
    return false;
}

static Status refuse_syntax(Json *json, const char *cause) {
    json->breaks_off = json->is_malformed = true;
    if (cause)
        return source_refuse(json->source, json_line(json), cause, json->error);
    // The character at fault may be a line ending.
    const uint64_t line = json_line(json) - (json->parser.at[-1] == '\n');
    Text rest = text_between(json->parser.at - 1, json->parser.end);
    const bool is_no_number = text_take_prefix(&rest, "NaN") || text_take_prefix(&rest, "Infinity");
    return FAIL(json->error, TRAJDB_BAD_INPUT, "%s:%" PRIu64 ": malformed JSON: %s", json->source->name, line,
                is_no_number ? "it has NaN or Infinity, which JSON lacks; write null instead"
                             : excerpt(text_of(json->parser.complaint)).string);
}

Status json_read(Json *json, Source *source, JsonHandler handle, void *context, Error *error) {
    const char *start = source_unread(source).bytes;
    *json = (Json){.parser = {.at = start, .end = start, .refill = refill, .emit = emit},
                   .source = source,
                   .handle = handle,
                   .context = context,
                   .error = error,
                   .counted = start,
                   .line = 1};
    json->latest_event = json->latest_token = source_position(source);
    bool is_empty = true;
    for (; has_another_value(json); is_empty = false) {
        const JsonOutcome outcome = json_parser_run(&json->parser);
        TRY(json->status);
        if (outcome == JSON_OUT_OF_MEMORY)
            return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for JSON");
        if (outcome == JSON_MALFORMED)
            return refuse_syntax(json, source_unread(source).length > 0 ? NULL
                                       : json->depth > 0 ? "the JSON is cut short; get the whole file"
                                                         : "there is no JSON in it");
    }
    TRY(json->status);
    return is_empty ? refuse_syntax(json, "there is no JSON in it") : TRAJDB_OK;
}

Status json_read_text(Json *json, Text text, JsonHandler handle, void *context, Error *error) {
    Source source;
    Status status = source_open_text(&source, "", text, NULL, error);
    if (status == TRAJDB_OK)
        status = json_read(json, &source, handle, context, error);
    source_close(&source);
    return status;
}

Status json_spell(Bytes *cell, JsonEvent event, Text text, Error *error) {
    if (event == JSON_NULL)
        return TRAJDB_OK;
    const char *quote = event == JSON_STRING || event == JSON_KEY ? "\"" : "";
    const char *after = event == JSON_KEY      ? "\": "
                        : event == JSON_OBJECT ? "{"
                        : event == JSON_ARRAY  ? "["
                                               : quote;
    if (event != JSON_END && cell->count > 0 && !strchr("[{ ", cell->items[cell->count - 1]))
        TRY(bytes_append(cell, ", ", 2, error));
    TRY(bytes_append(cell, quote, strlen(quote), error));
    TRY(bytes_append(cell, text.bytes, text.length, error));
    return bytes_append(cell, after, strlen(after), error);
}
