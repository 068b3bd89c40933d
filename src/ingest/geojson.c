// The reader for GeoJSON and OGC Moving Features. It follows the structure, and feature.c gives it meaning.
#include <math.h>
#include <yajl/yajl_parse.h>

#include "base/number.h"
#include "ingest/feature.h"
#include "ingest/formats.h"
#include "ingest/yajl_heap.h"

// What a value is to the reader.
typedef enum Part {
    PART_IGNORED,
    PART_FEATURE, // or, at the top, a collection or a bare geometry
    PART_FEATURES,
    PART_TYPE,
    PART_ID,
    PART_GEOMETRY,
    PART_MOVING_GEOMETRY,
    PART_COORDINATES,
    PART_TIMES,
    PART_PROPERTIES,
    PART_VERTEX_PROPERTIES,
    PART_PROPERTY,
} Part;

static const struct {
    const char *key;
    Part object, value;
} MEMBERS[] = {
    {"features", PART_FEATURE, PART_FEATURES},
    {"id", PART_FEATURE, PART_ID},
    {"geometry", PART_FEATURE, PART_GEOMETRY},
    {"temporalGeometry", PART_FEATURE, PART_MOVING_GEOMETRY},
    {"properties", PART_FEATURE, PART_PROPERTIES},
    {"type", PART_FEATURE, PART_TYPE},
    {"coordinates", PART_FEATURE, PART_COORDINATES},
    {"datetimes", PART_FEATURE, PART_TIMES},
    {"type", PART_GEOMETRY, PART_TYPE},
    {"coordinates", PART_GEOMETRY, PART_COORDINATES},
    {"type", PART_MOVING_GEOMETRY, PART_TYPE},
    {"coordinates", PART_MOVING_GEOMETRY, PART_COORDINATES},
    {"datetimes", PART_MOVING_GEOMETRY, PART_TIMES},

    {"coordinateProperties", PART_PROPERTIES, PART_VERTEX_PROPERTIES},
    {"times", PART_VERTEX_PROPERTIES, PART_TIMES},
};

// Properties that, as arrays, have a time for each position; and so has the one that --time names.
static const char *const TIME_LISTS[] = {"coordtimes", "datetimes", "times", "timestamps", "time"};

typedef enum Token { TOKEN_NULL, TOKEN_STRING, TOKEN_NUMBER, TOKEN_BOOLEAN } Token;

// An open object or array.
typedef struct Level {
    Part part, next; // of itself, and of the value that comes next in it
    bool is_object;
} Level;

typedef struct GeoJson {
    Source *source;
    yajl_handle parser;
    Status status;
    Error *error;
    size_t stalled_bytes;
    Text piece;           // being parsed
    size_t counted_bytes; // of it, whose line endings are in `line`
    uint64_t line;

    Level levels[MAX_NESTING + 1];
    size_t depth;
    bool is_collection, is_geojson;
    Feature feature;
    Geometry *geometry; // that is being filled
    double numbers[2];  // of the open position
    size_t number_count;
    bool times_restart; // a line may give its times under two names
    Bytes key;          // of the open property
    Bytes nested;       // its value, if that is an array or an object
} GeoJson;

static uint64_t line_at(GeoJson *json, size_t offset) {
    const char *end = json->piece.bytes + MIN(offset, json->piece.length);
    for (const char *at = json->piece.bytes + json->counted_bytes;
         at < end && (at = memchr(at, '\n', (size_t)(end - at))); at++)
        json->line++;
    json->counted_bytes = MAX(json->counted_bytes, (size_t)(end - json->piece.bytes));
    return json->line;
}

static uint64_t current_line(GeoJson *json) {
    return line_at(json, yajl_get_bytes_consumed(json->parser));
}

// ---- Values ----

// An array or object in a property becomes a cell, written as keywords may be: ["a", "b"] or {"a": 0.8}.
static Status write_nested(GeoJson *json, const char *before, Text text, const char *after) {
    if (json->nested.count > MAX_LABEL_BYTES) // it is refused if it is used
        return TRAJDB_OK;
    const int last = json->nested.count > 0 ? (unsigned char)json->nested.items[json->nested.count - 1] : '[';
    if (!strchr("[{ ", last) && !(before[0] && strchr("]}", before[0])))
        TRY(bytes_append(&json->nested, ", ", 2, json->error));
    TRY(bytes_append(&json->nested, before, strlen(before), json->error));
    TRY(bytes_append(&json->nested, text.bytes, text.length, json->error));
    return bytes_append(&json->nested, after, strlen(after), json->error);
}

static Status set_property(GeoJson *json, Text value) {
    uint32_t column = 0;
    TRY(feature_column(&json->feature, (Text){json->key.items, json->key.count}, &column, json->error));
    return column == NO_NUMBER ? TRAJDB_OK : feature_set(&json->feature, column, value, json->error);
}

static void take_coordinate(GeoJson *json, Token token, Text text) {
    double value = NAN;
    // Some writers quote their numbers.
    const bool is_number = token != TOKEN_BOOLEAN &&
                           number_scan(text.bytes, text_end(text), &value) == text_end(text) &&
                           isfinite(value);
    if (json->number_count < COUNT_OF(json->numbers)) {
        json->geometry->is_malformed |= !is_number && token != TOKEN_NULL;
        json->numbers[json->number_count] = value;
    }
    json->number_count++;
}

static Status end_position(GeoJson *json) {
    const Vertex vertex = {TRAJDB_NO_TIME, json->numbers[1], json->numbers[0]};
    const size_t count = json->number_count;
    json->number_count = 0;
    const bool is_whole = count >= 2 && !isnan(vertex.lat) && !isnan(vertex.lon);
    const bool is_no_fix = count == 0 || (count >= 2 && isnan(vertex.lat) && isnan(vertex.lon));
    json->geometry->is_malformed |= !is_whole && !is_no_fix;
    if (is_whole && shape_add(&json->geometry->shape, vertex, json->error) != TRAJDB_OK)
        return intake_stop(json->feature.rows.intake, json->feature.line, json->error);
    return TRAJDB_OK;
}

static void take_type(GeoJson *json, Text type) {
    const bool is_outer = json->levels[json->depth].part == PART_FEATURE;
    if (is_outer && (text_is(type, "feature") || text_is(type, "movingfeature")))
        json->feature.is_feature = true;
    else if (is_outer && text_is(type, "featurecollection"))
        json->is_geojson = true;
    else
        json->geometry->type = excerpt(type);
}

static Status take_value(GeoJson *json, Token token, Text text) {
    const Level *level = &json->levels[json->depth];
    Feature *feature = &json->feature;
    const bool is_inside = level->part == level->next;
    const char *quote = token == TOKEN_STRING ? "\"" : "";
    switch (level->next) {
    case PART_TYPE:
        take_type(json, text);
        return TRAJDB_OK;
    case PART_ID:
        feature->id.count = 0;
        return bytes_append(&feature->id, text.bytes, text.length, json->error);
    case PART_GEOMETRY:
        feature->is_feature = true;
        feature->plain.is_present = feature->plain.is_malformed = token != TOKEN_NULL;
        feature->plain.type = excerpt(text_of("Point"));
        return TRAJDB_OK;
    case PART_COORDINATES:
        if (is_inside)
            take_coordinate(json, token, text);
        else
            json->geometry->is_malformed |= token != TOKEN_NULL;
        return TRAJDB_OK;
    case PART_TIMES:
        if (strings_count(&json->geometry->times) > MAX_TRACK_POINTS)
            return source_refuse(json->source, feature->line,
                                 "the times are past the limit of 50 million points", json->error);
        if (is_inside && json->times_restart)
            strings_clear(&json->geometry->times);
        json->times_restart = false;
        return is_inside ? strings_add(&json->geometry->times, text, json->error) : TRAJDB_OK;
    case PART_PROPERTY:
        if (is_inside)
            return token == TOKEN_NULL ? TRAJDB_OK : write_nested(json, quote, text, quote);
        return set_property(json, text);
    default:
        return TRAJDB_OK;
    }
}

// ---- Structure ----

static Status take_key(GeoJson *json, Text key) {
    Level *level = &json->levels[json->depth];
    if (level->part == PART_PROPERTY)
        return write_nested(json, "\"", key, "\": ");
    level->next = PART_IGNORED;
    // After its features, a collection has nothing to say.
    if (level->part == PART_IGNORED || (json->is_collection && json->depth == 1))
        return TRAJDB_OK;
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        if (MEMBERS[i].object == level->part && text_equal(key, text_of(MEMBERS[i].key)))
            level->next = MEMBERS[i].value;
    if (level->part != PART_PROPERTIES || level->next != PART_IGNORED)
        return TRAJDB_OK;
    level->next = PART_PROPERTY;
    json->key.count = 0;
    return bytes_append(&json->key, key.bytes, key.length, json->error);
}

// What an object or an array is, where a value of `part` was expected.
static Part part_as(Part part, bool is_object, size_t depth) {
    switch (part) {
    case PART_FEATURE:
        return is_object ? part : depth == 0 ? PART_FEATURES : PART_IGNORED;
    case PART_FEATURES:
        return !is_object && depth == 1 ? part : PART_IGNORED;
    case PART_COORDINATES:
    case PART_TIMES:
        return is_object ? PART_IGNORED : part;
    case PART_TYPE:
    case PART_ID:
        return PART_IGNORED;
    default:
        return is_object || part == PART_PROPERTY ? part : PART_IGNORED;
    }
}

static bool key_names_times(const GeoJson *json) {
    const Text key = {json->key.items, json->key.count};
    const char *option = json->feature.rows.options->time;
    bool names = option && text_equal(key, text_of(option));
    for (size_t i = 0; i < COUNT_OF(TIME_LISTS); i++)
        names |= text_is(key, TIME_LISTS[i]);
    return names;
}

static Status open_level(GeoJson *json, bool is_object) {
    Feature *feature = &json->feature;
    const Level outer = json->levels[json->depth];
    if (json->depth == MAX_NESTING)
        return source_refuse(json->source, current_line(json),
                             "the JSON is past the limit of 100 levels of nesting", json->error);
    const bool lists_times =
        outer.part == PART_PROPERTIES && outer.next == PART_PROPERTY && !is_object && key_names_times(json);
    const Part part = lists_times ? PART_TIMES : part_as(outer.next, is_object, json->depth);
    json->levels[++json->depth] = (Level){part, part == PART_FEATURES ? PART_FEATURE : part, is_object};
    if (outer.next == PART_COORDINATES) {
        json->geometry->is_present = true;
        json->geometry->is_malformed |= is_object || json->number_count > 0;
        json->number_count = 0;
    }
    if (part == PART_FEATURE) {
        feature_begin(feature, current_line(json));
        json->geometry = &feature->plain;
    }
    if (part == PART_GEOMETRY || part == PART_MOVING_GEOMETRY) {
        json->geometry = part == PART_GEOMETRY ? &feature->plain : &feature->moving;
        json->geometry->is_present = feature->is_feature = true;
    }
    json->times_restart |= part == PART_TIMES && outer.part != PART_TIMES;
    if (part == PART_FEATURES && feature->number == 0)
        feature_forget_keys(feature);
    json->is_collection |= part == PART_FEATURES;
    if (part == PART_PROPERTY && outer.part != PART_PROPERTY)
        json->nested.count = 0;
    return part == PART_PROPERTY ? write_nested(json, is_object ? "{" : "[", text_of(""), "") : TRAJDB_OK;
}

static Status close_level(GeoJson *json) {
    Feature *feature = &json->feature;
    const Level level = json->levels[json->depth--];
    const bool was_collection = json->is_collection && json->depth == 0;
    json->is_collection &= !was_collection;
    switch (level.part) {
    case PART_FEATURE:
        if (was_collection ||
            !(feature->is_feature || (feature->plain.is_present && feature->plain.type.string[0])))
            return TRAJDB_OK;
        json->is_geojson = true;
        return feature_end(feature, json->error);
    case PART_MOVING_GEOMETRY:
        json->geometry = &feature->plain;
        return TRAJDB_OK;
    case PART_COORDINATES:
        return end_position(json);
    case PART_PROPERTY:
        TRY(write_nested(json, level.is_object ? "}" : "]", text_of(""), ""));
        if (json->levels[json->depth].part == PART_PROPERTY)
            return TRAJDB_OK;
        return set_property(json, (Text){json->nested.items, json->nested.count});
    default:
        return TRAJDB_OK;
    }
}

// ---- yajl's callbacks ----

static int go_on(GeoJson *json, Status status) {
    json->stalled_bytes = 0;
    json->status = status;
    return status == TRAJDB_OK;
}

static int on_null(void *json) {
    return go_on(json, take_value(json, TOKEN_NULL, text_of("")));
}

static int on_boolean(void *json, int value) {
    return go_on(json, take_value(json, TOKEN_BOOLEAN, text_of(value ? "true" : "false")));
}

static int on_number(void *json, const char *text, size_t length) {
    return go_on(json, take_value(json, TOKEN_NUMBER, (Text){text, length}));
}

static int on_string(void *json, const unsigned char *text, size_t length) {
    return go_on(json, take_value(json, TOKEN_STRING, (Text){(const char *)text, length}));
}

static int on_key(void *json, const unsigned char *text, size_t length) {
    return go_on(json, take_key(json, (Text){(const char *)text, length}));
}

static int on_object(void *json) {
    return go_on(json, open_level(json, true));
}

static int on_array(void *json) {
    return go_on(json, open_level(json, false));
}

static int on_end(void *json) {
    return go_on(json, close_level(json));
}

static Status parse_error(GeoJson *json, bool at_end) {
    if (json->status != TRAJDB_OK)
        return json->status;
    json->feature.rows.intake->file.is_foreign = !json->is_geojson && !json->is_collection &&
                                                 !json->feature.is_feature && !json->feature.plain.is_present;
    if (at_end)
        return source_refuse(json->source, json->line,
                             json->depth > 0 ? "the JSON is cut short; get the whole file"
                                             : "there is no JSON in it",
                             json->error);
    unsigned char *message = yajl_get_error(json->parser, 0, NULL, 0);
    Text cause = text_of(message ? (const char *)message : "parse error");
    text_take_suffix(&cause, "\n");
    const Status status =
        FAIL(json->error, TRAJDB_BAD_INPUT, "%s:%llu: malformed JSON: %s", json->source->name,
             (unsigned long long)current_line(json), excerpt(cause).string);
    yajl_free_error(json->parser, message);
    return status;
}

static Status parse(void *context, yajl_alloc_funcs *heap) {
    static const yajl_callbacks CALLBACKS = {on_null,   on_boolean, NULL,   NULL,     on_number, on_string,
                                             on_object, on_key,     on_end, on_array, on_end};
    GeoJson *json = context;
    Source *source = json->source;
    json->parser = yajl_alloc(&CALLBACKS, heap, json);
    // yajl's own check of UTF-8 lets too much through.
    if (!yajl_config(json->parser, yajl_allow_multiple_values, 1) ||
        !yajl_config(json->parser, yajl_dont_validate_strings, 1))
        return FAIL(json->error, TRAJDB_IO_ERROR, "this yajl is too old");
    do {
        TRY(source_fill_for_parser(source, json->stalled_bytes, json->line, json->error));
        const Text unread = source_unread(source);
        const size_t valid = text_valid_length(unread);
        // The last character may be unfinished.
        if (unread.length - valid >= (source_ended(source) ? 1 : 4))
            return source_require_text(source, unread, json->line, json->error);
        json->piece = (Text){unread.bytes, valid};
        json->counted_bytes = 0;
        json->stalled_bytes += valid;
        if (yajl_parse(json->parser, (const unsigned char *)unread.bytes, valid) != yajl_status_ok)
            return parse_error(json, false);
        line_at(json, valid);
        source_consume_to(source, text_end(json->piece));
    } while (!source_ended(source));
    if (yajl_complete_parse(json->parser) != yajl_status_ok)
        return parse_error(json, true);
    if (json->is_geojson)
        return feature_finish(&json->feature, json->error);
    json->feature.rows.intake->file.is_foreign = true;
    return FAIL(
        json->error, TRAJDB_BAD_INPUT,
        "%s: the JSON has no features or geometry, so it is not GeoJSON; convert it to that or to CSV",
        source->name);
}

Status geojson_read(Intake *intake, Source *source, Error *error) {

    GeoJson json = {.source = source, .error = error, .line = 1, .levels[0].next = PART_FEATURE};
    json.feature.rows = (Rows){.intake = intake, .options = intake->options};
    json.geometry = &json.feature.plain;
    intake->file.swap_remedy = " GeoJSON has the longitude first";
    const Status status = with_yajl_heap(parse, &json, error);
    feature_free(&json.feature);
    ARRAY_FREE(json.nested);
    ARRAY_FREE(json.key);
    return status;
}
