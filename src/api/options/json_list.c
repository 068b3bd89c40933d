#include "api/options/json_list.h"

#include <yajl/yajl_parse.h>

#include "ingest/cells/number_cell.h"
#include "ingest/readers/yajl_heap.h"

typedef struct Parsing {
    JsonList *list;
    const char *json;
    bool is_inside;
    Status status;
    Error *error;
} Parsing;

static int go_on(Parsing *parsing, Status status) {
    parsing->status = status;
    return status == TRAJDB_OK;
}

static Status add_text(StringList *list, Text text, Error *error) {
    if (text_valid_length(text) < text.length)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a string has a NUL, or half a character");
    return strings_add(list, text, error);
}

// A whole number that is too long for 64 bits stays text, as it does in an attribute.
static Status add_value(Parsing *parsing, trajdb_datum_type type, Text text) {
    if (!parsing->is_inside)
        return FAIL(parsing->error, TRAJDB_BAD_ARGUMENT, "it is not an array");
    trajdb_datum datum = {.type = type};
    if (type == TRAJDB_DATUM_REAL && !typed_cell_parse(text, &datum))
        datum.type = TRAJDB_DATUM_TEXT;
    TRY(add_text(&parsing->list->text_bytes, text, parsing->error));
    return ARRAY_PUSH(parsing->list->values, datum, parsing->error);
}

static int on_null(void *parsing) {
    return go_on(parsing, add_value(parsing, TRAJDB_DATUM_NULL, text_of("")));
}

static int on_boolean(void *parsing, int value) {
    return go_on(parsing, add_value(parsing, TRAJDB_DATUM_REAL, text_of(value ? "true" : "false")));
}

static int on_number(void *parsing, const char *text, size_t length) {
    return go_on(parsing, add_value(parsing, TRAJDB_DATUM_REAL, (Text){text, length}));
}

static int on_string(void *parsing, const unsigned char *text, size_t length) {
    return go_on(parsing, add_value(parsing, TRAJDB_DATUM_TEXT, (Text){(const char *)text, length}));
}

static int on_key(void *context, const unsigned char *text, size_t length) {
    Parsing *parsing = context;
    return go_on(parsing,
                 add_text(&parsing->list->name_bytes, (Text){(const char *)text, length}, parsing->error));
}

static int on_start(void *context) {
    Parsing *parsing = context;
    if (parsing->is_inside)
        return go_on(parsing,
                     FAIL(parsing->error, TRAJDB_BAD_ARGUMENT, "a value is neither a number nor a string"));
    parsing->is_inside = true;
    return true;
}

static Status parse(void *context, yajl_alloc_funcs *heap) {
    static const yajl_callbacks CALLBACKS = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_start,
                                             .yajl_map_key = on_key,
                                             .yajl_start_array = on_start};
    Parsing *parsing = context;
    yajl_handle parser = yajl_alloc(&CALLBACKS, heap, parsing);
    if (yajl_parse(parser, (const unsigned char *)parsing->json, strlen(parsing->json)) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok)
        return TRAJDB_OK;
    TRY(parsing->status);
    return FAIL(parsing->error, TRAJDB_BAD_ARGUMENT, "'%s' is not JSON",
                excerpt(text_of(parsing->json)).string);
}

Status json_list_read(JsonList *list, const char *json, Error *error) {
    json_list_free(list);
    TRY(with_yajl_heap(parse, &(Parsing){.list = list, .json = json, .error = error}, error));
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
