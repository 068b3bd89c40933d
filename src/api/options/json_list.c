#include "api/options/json_list.h"

#include "ingest/cells/number_cell.h"
#include "ingest/json/json.h"

typedef struct Parsing {
    JsonList *list;
    Json events;
    size_t lists;
} Parsing;

static Status add_text(StringList *list, Text text, Error *error) {
    if (text_valid_length(text) < text.length)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a string has a NUL, or half a character");
    return strings_add(list, text, error);
}

// A whole number that is too long for 64 bits stays text, as it does in an attribute.
static Status add_value(JsonList *list, JsonEvent event, Text text, Error *error) {
    trajdb_datum datum = {.type = TRAJDB_DATUM_NULL};
    if (event == JSON_STRING || (event != JSON_NULL && !typed_cell_parse(text, &datum)))
        datum.type = TRAJDB_DATUM_TEXT;
    TRY(add_text(&list->text_bytes, text, error));
    return ARRAY_PUSH(list->values, datum, error);
}

static Status take_event(void *context, JsonEvent event, Text text, Error *error) {
    Parsing *parsing = context;
    const bool opens = event == JSON_OBJECT || event == JSON_ARRAY;
    if (parsing->events.depth == 0 && (!opens || parsing->lists++ > 0))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "it is not an array");
    if (parsing->events.depth > 0 && opens)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a value is neither a number nor a string");
    if (event == JSON_KEY)
        return add_text(&parsing->list->name_bytes, text, error);
    return event < JSON_KEY ? add_value(parsing->list, event, text, error) : TRAJDB_OK;
}

static Status parse(JsonList *list, const char *json, Error *error) {
    Parsing parsing = {.list = list};
    const Status status = json_read_text(&parsing.events, text_of(json), take_event, &parsing, error);
    if (status == TRAJDB_BAD_INPUT)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "'%s' is not JSON", excerpt(text_of(json)).string);
    return status;
}

Status json_list_read(JsonList *list, const char *json, Error *error) {
    json_list_free(list);
    TRY(parse(list, json, error));
    TRY(ARRAY_RESIZE(list->texts, list->values.count, error));
    for (size_t i = 0; i < list->values.count; i++)
        list->values.items[i].text = list->texts.items[i] = strings_at(&list->text_bytes, i).bytes;
    for (size_t i = 0; i < strings_count(&list->name_bytes); i++)
        TRY(ARRAY_PUSH(list->names, strings_at(&list->name_bytes, i).bytes, error));
    return TRAJDB_OK;
}

void json_list_free(JsonList *list) {
    ARRAY_FREE(list->values);
    ARRAY_FREE(list->texts);
    ARRAY_FREE(list->names);
    strings_free(&list->text_bytes);
    strings_free(&list->name_bytes);
}
