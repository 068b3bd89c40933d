#include "ingest/json/lookup.h"

typedef struct Lookup {
    Json events;
    Text json;
    const char *const *keys;
    size_t matched; // keys, down to the value in hand
    uint64_t start; // of the object that was found
    Bytes *found;
} Lookup;

static Status take_event(void *context, JsonEvent event, Text text, Error *error) {
    Lookup *lookup = context;
    const size_t depth = lookup->events.depth;
    const bool is_there = lookup->keys[lookup->matched] == NULL;
    if (event == JSON_KEY && depth <= lookup->matched + !is_there)
        lookup->matched = depth - !text_equal(text, text_of(lookup->keys[depth - 1]));
    if (event == JSON_KEY || !is_there || lookup->found->count > 0)
        return TRAJDB_OK;
    if (event == JSON_OBJECT && depth == lookup->matched)
        lookup->start = json_position(&lookup->events) - 1;
    if (event == JSON_END && depth == lookup->matched + 1 && lookup->start > 0)
        text = (Text){lookup->json.bytes + lookup->start, json_position(&lookup->events) - lookup->start};
    else if (event == JSON_NULL || event > JSON_KEY || depth != lookup->matched)
        return TRAJDB_OK;
    TRY(bytes_append(lookup->found, text.bytes, text.length, error));
    return ARRAY_PUSH(*lookup->found, '\0', error);
}

Status json_look_up(Text json, const char *const *keys, Bytes *found, Error *error) {
    Lookup lookup = {.json = json, .keys = keys, .found = found};
    found->count = 0;
    const Status status = json_read_text(&lookup.events, json, take_event, &lookup, error);
    return status == TRAJDB_BAD_INPUT ? TRAJDB_OK : status;
}
