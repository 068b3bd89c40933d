// The streaming parser of nlohmann's JSON library, for C. json.h is the way to use it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// The first four are values, and come with their text: a null has none, and a number has its own spelling.
typedef enum JsonEvent {
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_KEY,
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_END
} JsonEvent;

typedef struct JsonParser {
    const char *at, *end; // the bytes at hand
    // Brings more bytes, and returns false if there are none.
    bool (*refill)(struct JsonParser *parser);
    // Returns false to stop.
    bool (*emit)(struct JsonParser *parser, JsonEvent event, const char *text, size_t length);
    char complaint[96]; // about malformed JSON
} JsonParser;

typedef enum JsonOutcome { JSON_PARSED, JSON_STOPPED, JSON_MALFORMED, JSON_OUT_OF_MEMORY } JsonOutcome;

// Parses one value, and leaves whatever follows it.
JsonOutcome json_parser_run(JsonParser *parser);

#ifdef __cplusplus
}
#endif
