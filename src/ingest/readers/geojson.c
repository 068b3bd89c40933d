// The reader for GeoJSON and OGC Moving Features. It follows the structure, and feature.c gives it meaning.
#include <math.h>
#include <yajl/yajl_parse.h>

#include "base/number.h"
#include "ingest/cells/reference_system.h"
#include "ingest/readers/feature.h"
#include "ingest/readers/formats.h"
#include "ingest/readers/yajl_heap.h"

// What a value is to the reader.
typedef enum Part {
    PART_IGNORED,
    PART_FEATURE, // or, at the top, a collection or a bare geometry
    PART_FEATURES,
    PART_TYPE,
    PART_ID,
    PART_GEOMETRY,
    PART_MOVING_GEOMETRY,
    PART_PIECES, // of a moving geometry, which are joined
    PART_PIECE,
    PART_SYSTEM, // a `crs`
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

    {"sequences", PART_FEATURE, PART_PIECES},
    {"prisms", PART_FEATURE, PART_PIECES},
    {"sequences", PART_MOVING_GEOMETRY, PART_PIECES},
    {"prisms", PART_MOVING_GEOMETRY, PART_PIECES},
    {"sequences", PART_PIECE, PART_PIECES},
    {"type", PART_PIECE, PART_TYPE},
    {"coordinates", PART_PIECE, PART_COORDINATES},
    {"datetimes", PART_PIECE, PART_TIMES},

    {"crs", PART_FEATURE, PART_SYSTEM},
    {"crs", PART_GEOMETRY, PART_SYSTEM},
    {"crs", PART_MOVING_GEOMETRY, PART_SYSTEM},
    {"crs", PART_PIECE, PART_SYSTEM},
    {"properties", PART_SYSTEM, PART_SYSTEM},
    {"name", PART_SYSTEM, PART_SYSTEM},
    {"code", PART_SYSTEM, PART_SYSTEM},
    {"href", PART_SYSTEM, PART_SYSTEM},

    {"coordinateProperties", PART_PROPERTIES, PART_VERTEX_PROPERTIES},
    {"times", PART_VERTEX_PROPERTIES, PART_TIMES},
};

// Properties that, as arrays, have a time for each position; and so has the one that --time names.
#define TIME_LISTS "coordtimes datetimes times timestamps time"

typedef enum Token { TOKEN_NULL, TOKEN_STRING, TOKEN_NUMBER, TOKEN_BOOLEAN } Token;

// An open object or array.
typedef struct Level {
    Part part, next; // of itself, and of the value that comes next in it
    bool is_object;
    bool is_in_properties; // and so counts towards their limit, as a list of times does not
} Level;

typedef struct GeoJson {
    Source *source;
    yajl_handle parser;
    Status status;
    Error *error;
    size_t stalled_bytes;
    Text piece;                      // being parsed
    uint64_t piece_start, event_end; // offsets in the text
    size_t counted_bytes;            // of it, whose line endings are in `line`
    uint64_t line;

    Level levels[MAX_NESTING + 1];
    size_t depth;
    bool is_collection, is_geojson;
    bool is_empty_list; // so far, the list of features has had nothing in it
    Feature feature;
    Geometry *geometry;    // that is being filled
    Coordinates position;  // the open one; its count goes on past its room
    bool times_restart;    // a line may give its times under two names
    bool has_named_times;  // this feature's are under the name that --time gives
    size_t property_bytes; // of this feature
    Bytes key;             // of the open property
    Bytes nested;          // its value, if that is an array or an object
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

static Status set_property(GeoJson *json, Text value, bool is_number) {
    uint32_t column = 0;
    TRY(feature_column(&json->feature, (Text){json->key.items, json->key.count}, &column, json->error));
    return column == NO_NUMBER ? TRAJDB_OK
                               : feature_set(&json->feature, column, value, is_number, json->error);
}

static Status take_coordinate(GeoJson *json, Token token, Text text) {
    Coordinates *position = &json->position;
    double value = NAN;
    // Some writers quote their numbers.
    const bool is_number = token != TOKEN_BOOLEAN &&
                           number_scan(text.bytes, text_end(text), &value) == text_end(text) &&
                           isfinite(value);
    json->geometry->is_malformed |= position->count < 2 && !is_number && token != TOKEN_NULL;
    if (position->count < COUNT_OF(position->values))
        position->values[position->count] = is_number ? value : NAN;
    int64_t time_us = 0;
    const bool is_time =
        position->count++ >= 2 && token == TOKEN_STRING && !is_number && time_parse_iso(text, &time_us);
    return is_time ? strings_add(&json->geometry->coordinate_times, text, json->error) : TRAJDB_OK;
}

static Status end_position(GeoJson *json) {
    Coordinates position = json->position;
    json->position.count = 0;
    if (position.count == 0)
        return TRAJDB_OK;
    if (position.count < 2 || isnan(position.values[0]) != isnan(position.values[1])) {
        json->geometry->is_malformed = true;
        return TRAJDB_OK;
    }
    position.count = MIN(position.count, COUNT_OF(position.values));
    if (shape_add_coordinates(&json->geometry->shape, &position, json->error) != TRAJDB_OK)
        return intake_stop(json->feature.rows.intake, json->feature.line, json->error);
    return TRAJDB_OK;
}

static void take_type(GeoJson *json, Text type) {
    const bool is_outer = json->levels[json->depth].part == PART_FEATURE;
    if (json->levels[json->depth].part == PART_PIECE)
        json->geometry->has_other_members |= !text_is_among(type, MOVING_POINT_TYPES);
    else if (is_outer && (text_is(type, "feature") || text_is(type, "movingfeature")))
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
    case PART_SYSTEM:
        if (token != TOKEN_NULL && text.length > 0 && reference_system_kind(text) != SYSTEM_LIKE_WGS84)
            feature->other_system = excerpt(text);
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
            return take_coordinate(json, token, text);
        json->geometry->is_malformed |= token != TOKEN_NULL;
        return TRAJDB_OK;
    case PART_TIMES:
        if (strings_count(&json->geometry->times) > MAX_TRACK_POINTS)
            return source_refuse(json->source, feature->line,
                                 "the times are past the limit of 50 million points", json->error);
        if (is_inside && json->times_restart)
            strings_clear(&json->geometry->times);
        json->times_restart = false;
        // A moving point of one instant has its time in no list.
        return is_inside || (token != TOKEN_NULL && level->part != PART_VERTEX_PROPERTIES)
                   ? strings_add(&json->geometry->times, text, json->error)
                   : TRAJDB_OK;
    case PART_PROPERTY:
        if (is_inside)
            return token == TOKEN_NULL ? TRAJDB_OK : write_nested(json, quote, text, quote);
        return set_property(json, text, token != TOKEN_STRING);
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
    // After its features, a collection has nothing to say but its reference system.
    if (level->part == PART_IGNORED ||
        (json->is_collection && json->depth == 1 && !text_equal(key, text_of("crs"))))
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
    case PART_PIECES:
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

// What a property that is a list is. Of several lists of times, the one that --time names wins.
static Part part_of_list(GeoJson *json) {
    const Text key = {json->key.items, json->key.count};
    const char *option = json->feature.rows.options->time;
    if (option && text_equal(key, text_of(option))) {
        json->has_named_times = json->feature.had_named_times = true;
        return PART_TIMES;
    }
    return !text_is_among(key, TIME_LISTS) ? PART_PROPERTY
           : json->has_named_times         ? PART_IGNORED
                                           : PART_TIMES;
}

static Status open_level(GeoJson *json, bool is_object) {
    Feature *feature = &json->feature;
    const Level outer = json->levels[json->depth];
    if (json->depth == MAX_NESTING)
        return source_refuse(json->source, current_line(json),
                             "the JSON is past the limit of 100 levels of nesting", json->error);
    const bool is_listed_property =
        outer.part == PART_PROPERTIES && outer.next == PART_PROPERTY && !is_object;
    const Part part = is_listed_property ? part_of_list(json) : part_as(outer.next, is_object, json->depth);
    json->levels[++json->depth] =
        (Level){part,
                part == PART_FEATURES ? PART_FEATURE
                : part == PART_PIECES ? PART_PIECE
                                      : part,
                is_object, part == PART_PROPERTIES || (outer.is_in_properties && part != PART_TIMES)};
    if (outer.next == PART_COORDINATES) {
        json->geometry->is_present = true;
        json->geometry->is_malformed |= is_object || json->position.count > 0;
        json->position.count = 0;
    }
    if (part == PART_FEATURE) {
        feature_begin(feature, current_line(json));
        json->geometry = &feature->plain;
        json->has_named_times = false;
        json->property_bytes = 0;
    }
    if (part == PART_GEOMETRY || part == PART_MOVING_GEOMETRY) {
        json->geometry = part == PART_GEOMETRY ? &feature->plain : &feature->moving;
        json->geometry->is_present = feature->is_feature = true;
    }
    json->times_restart |= part == PART_TIMES && outer.part != PART_TIMES && outer.part != PART_PIECE;
    if (part == PART_FEATURES && feature->number == 0)
        feature_forget_keys(feature);
    json->is_collection |= part == PART_FEATURES;
    json->is_empty_list = part == PART_FEATURES;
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
        return set_property(json, (Text){json->nested.items, json->nested.count}, false);
    default:
        return TRAJDB_OK;
    }
}

// ---- yajl's callbacks ----

// Counts the text since the last event, whether or not its property is used.
static Status limit_properties(GeoJson *json) {
    const uint64_t end = json->piece_start + yajl_get_bytes_consumed(json->parser);
    json->property_bytes +=
        json->levels[json->depth].is_in_properties && end > json->event_end ? end - json->event_end : 0;
    json->event_end = end;
    if (json->property_bytes <= MAX_ROW_BYTES)
        return TRAJDB_OK;
    return source_refuse(json->source, json->feature.line, "the properties are past the limit of 256 MiB",
                         json->error);
}

static int go_on(GeoJson *json, Status status) {
    if (status == TRAJDB_OK)
        status = limit_properties(json);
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

// Fails, or under --skip-bad succeeds, for the syntax error that `json->error` has.
static Status break_off(GeoJson *json) {
    Intake *intake = json->feature.rows.intake;
    intake->file.is_foreign = !json->is_geojson && !json->is_collection && !json->feature.is_feature &&
                              !json->feature.plain.is_present;
    return intake_broken_file(intake, json->error);
}

static Status parse_error(GeoJson *json, bool at_end) {
    if (json->status != TRAJDB_OK)
        return json->status;
    if (at_end) {
        (void)source_refuse(json->source, json->line,
                            json->depth > 0 ? "the JSON is cut short; get the whole file"
                                            : "there is no JSON in it",
                            json->error);
        return break_off(json);
    }
    unsigned char *message = yajl_get_error(json->parser, 0, NULL, 0);
    Text cause = text_of(message ? (const char *)message : "parse error");
    text_take_suffix(&cause, "\n");
    error_set(json->error, TRAJDB_BAD_INPUT, "%s:%llu: malformed JSON: %s", json->source->name,
              (unsigned long long)current_line(json), excerpt(cause).string);
    yajl_free_error(json->parser, message);
    return break_off(json);
}

// RFC 8142 puts this character before each feature of a sequence.
enum { RECORD_SEPARATOR = 0x1E };

// The text at hand that can be parsed: up to a record separator, or to a character that is unfinished or
// wrong.
static Text next_piece(GeoJson *json) {
    Text unread = source_unread(json->source);
    while (json->depth == 0 && unread.length > 0 && unread.bytes[0] == RECORD_SEPARATOR)
        unread = (Text){unread.bytes + 1, unread.length - 1};
    source_consume_to(json->source, unread.bytes);
    const char *separator =
        unread.length > 0 ? memchr(unread.bytes + 1, RECORD_SEPARATOR, unread.length - 1) : NULL;
    return (Text){unread.bytes,
                  text_valid_length(separator ? text_between(unread.bytes, separator) : unread)};
}

static Status parse_text(GeoJson *json) {
    Source *source = json->source;
    do {
        // Filling moves the window, which would be slow before each of many short records.
        const Text held = source_unread(source);
        if (json->stalled_bytes > MAX_VALUE_BYTES || !memchr(held.bytes, RECORD_SEPARATOR, held.length))
            TRY(source_fill_for_parser(source, json->stalled_bytes, json->line, json->error));
        json->piece_start += json->piece.length;
        json->piece = next_piece(json);
        json->counted_bytes = 0;
        json->stalled_bytes += json->piece.length;
        const Text unread = source_unread(source);
        if (json->piece.length == 0 && unread.length >= (source_ended(source) ? 1 : 4)) {
            (void)source_require_text(source, unread, json->line, json->error);
            return intake_broken_file(json->feature.rows.intake, json->error);
        }
        if (yajl_parse(json->parser, (const unsigned char *)json->piece.bytes, json->piece.length) !=
            yajl_status_ok)
            return parse_error(json, false);
        line_at(json, json->piece.length);
        source_consume_to(source, text_end(json->piece));
    } while (!source_ended(source) || source_unread(source).length > 0);
    return yajl_complete_parse(json->parser) == yajl_status_ok ? TRAJDB_OK : parse_error(json, true);
}

static Status parse(void *context, yajl_alloc_funcs *heap) {
    static const yajl_callbacks CALLBACKS = {on_null,   on_boolean, NULL,   NULL,     on_number, on_string,
                                             on_object, on_key,     on_end, on_array, on_end};
    GeoJson *json = context;
    FileIntake *file = &json->feature.rows.intake->file;
    json->parser = yajl_alloc(&CALLBACKS, heap, json);
    // yajl's own check of UTF-8 lets too much through.
    if (!yajl_config(json->parser, yajl_allow_multiple_values, 1) ||
        !yajl_config(json->parser, yajl_dont_validate_strings, 1))
        return FAIL(json->error, TRAJDB_IO_ERROR, "this yajl is too old");
    TRY(parse_text(json));
    if (json->is_geojson || file->is_broken ||
        (json->is_empty_list && intake_may_be_empty(json->feature.rows.intake)))
        return feature_finish(&json->feature, json->error);
    file->is_foreign = true;
    return FAIL(
        json->error, TRAJDB_BAD_INPUT,
        "%s: the JSON has no features or geometry, so it is not GeoJSON; convert it to that or to CSV",
        json->source->name);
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
