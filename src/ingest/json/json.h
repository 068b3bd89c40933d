// Reads JSON from a source as a stream of events. The text may be one value, or several in a row, as in JSON
// Lines and RFC 8142.
#pragma once

#include "ingest/json/parser.h"
#include "ingest/source/source.h"

// The text lives only during the call. A string may hold a NUL, which also stands for half a character.
typedef Status (*JsonHandler)(void *context, JsonEvent event, Text text, Error *error);

typedef struct Json {
    JsonParser parser;
    Source *source;
    JsonHandler handle;
    void *context;
    size_t depth; // of the objects and arrays that are open; it changes after the handler has run

    // After a failure, whether the text is at fault, and whether that is by its syntax.
    bool breaks_off, is_malformed;

    Error *error;
    Status status;
    const char *counted; // the end of the bytes whose line endings are in `line`
    uint64_t line;
    uint64_t latest_event, latest_token; // the positions of their ends; a token is a string or a number
} Json;

// `json` needs no setting up, and nothing to be freed.
Status json_read(Json *json, Source *source, JsonHandler handle, void *context, Error *error);

// The same for a text in memory. Its errors name no file.
Status json_read_text(Json *json, Text text, JsonHandler handle, void *context, Error *error);

// For a handler: where the event in hand ends.
uint64_t json_line(Json *json);

static inline uint64_t json_position(const Json *json) {
    return source_position(json->source) + (uint64_t)(json->parser.at - source_unread(json->source).bytes);
}

// Appends an event to a cell that spells an array or an object as keywords and geometries are written:
// ["a", "b"], {"a": 0.8} or [[16.3, 48.2]]. Nulls are left out. For JSON_END, the text is the closing
// bracket.
Status json_spell(Bytes *cell, JsonEvent event, Text text, Error *error);
