// The reader for GeoJSON and OGC Moving Features. It follows the structure, and feature.c gives it meaning.
#include <math.h>

#include "base/number.h"
#include "ingest/cells/reference_system.h"
#include "ingest/json/json.h"
#include "ingest/readers/feature.h"
#include "ingest/readers/json_kinds.h"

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

// An open object or array.
typedef struct Level {
    Part part, next; // of itself, and of the value that comes next in it
    bool is_object;
    bool is_in_properties; // and so counts towards their limit, as a list of times does not
} Level;

typedef struct GeoJson {
    Source *source;
    Json events;
    Error *error;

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

// ---- Values ----

// An array or object in a property becomes a cell, written as keywords may be: ["a", "b"] or {"a": 0.8}.
static Status write_nested(GeoJson *json, JsonEvent event, Text text) {
    // A longer cell is refused if it is used.
    return json->nested.count > MAX_LABEL_BYTES ? TRAJDB_OK
                                                : json_spell(&json->nested, event, text, json->error);
}

static Status set_property(GeoJson *json, Text value, bool is_number) {
    uint32_t column = 0;
    TRY(feature_column(&json->feature, (Text){json->key.items, json->key.count}, &column, json->error));
    return column == NO_NUMBER ? TRAJDB_OK
                               : feature_set(&json->feature, column, value, is_number, json->error);
}

static Status take_coordinate(GeoJson *json, JsonEvent token, Text text) {
    Coordinates *position = &json->position;
    double value = NAN;
    // Some writers quote their numbers.
    const bool is_number = token != JSON_BOOLEAN &&
                           number_scan(text.bytes, text_end(text), &value) == text_end(text) &&
                           isfinite(value);
    json->geometry->is_malformed |= position->count < 2 && !is_number && token != JSON_NULL;
    if (position->count < COUNT_OF(position->values))
        position->values[position->count] = is_number ? value : NAN;
    int64_t time_us = 0;
    const bool is_time =
        position->count++ >= 2 && token == JSON_STRING && !is_number && time_parse_iso(text, &time_us);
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

static Status take_value(GeoJson *json, JsonEvent token, Text text) {
    const Level *level = &json->levels[json->depth];
    Feature *feature = &json->feature;
    const bool is_inside = level->part == level->next;
    switch (level->next) {
    case PART_TYPE:
        take_type(json, text);
        return TRAJDB_OK;
    case PART_SYSTEM:
        if (token != JSON_NULL && text.length > 0 && reference_system_kind(text) != SYSTEM_LIKE_WGS84)
            feature->other_system = excerpt(text);
        return TRAJDB_OK;
    case PART_ID:
        feature->id.count = 0;
        return bytes_append(&feature->id, text.bytes, text.length, json->error);
    case PART_GEOMETRY:
        feature->is_feature = true;
        feature->plain.is_present = feature->plain.is_malformed = token != JSON_NULL;
        feature->plain.type = excerpt(text_of("Point"));
        return TRAJDB_OK;
    case PART_COORDINATES:
        if (is_inside)
            return take_coordinate(json, token, text);
        json->geometry->is_malformed |= token != JSON_NULL;
        return TRAJDB_OK;
    case PART_TIMES:
        if (strings_count(&json->geometry->times) > MAX_TRACK_POINTS)
            return source_refuse(json->source, feature->line,
                                 "the times are past the limit of 50 million points", json->error);
        if (is_inside && json->times_restart)
            strings_clear(&json->geometry->times);
        json->times_restart = false;
        // A moving point of one instant has its time in no list.
        return is_inside || (token != JSON_NULL && level->part != PART_VERTEX_PROPERTIES)
                   ? strings_add(&json->geometry->times, text, json->error)
                   : TRAJDB_OK;
    case PART_PROPERTY:
        if (is_inside)
            return write_nested(json, token, text);
        return set_property(json, text, token != JSON_STRING);
    default:
        return TRAJDB_OK;
    }
}

// ---- Structure ----

static Status take_key(GeoJson *json, Text key) {
    Level *level = &json->levels[json->depth];
    if (level->part == PART_PROPERTY)
        return write_nested(json, JSON_KEY, key);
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
        feature_begin(feature, json_line(&json->events));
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
    return part == PART_PROPERTY ? write_nested(json, is_object ? JSON_OBJECT : JSON_ARRAY, text_of(""))
                                 : TRAJDB_OK;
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
        TRY(write_nested(json, JSON_END, text_of(level.is_object ? "}" : "]")));
        if (json->levels[json->depth].part == PART_PROPERTY)
            return TRAJDB_OK;
        return set_property(json, (Text){json->nested.items, json->nested.count}, false);
    default:
        return TRAJDB_OK;
    }
}

// ---- The whole file ----

// Counts the text since the last event, whether or not its property is used.
static Status limit_properties(GeoJson *json) {
    if (json->levels[json->depth].is_in_properties)
        json->property_bytes += json_position(&json->events) - json->events.latest_event;
    if (json->property_bytes <= MAX_ROW_BYTES)
        return TRAJDB_OK;
    return source_refuse(json->source, json->feature.line, "the properties are past the limit of 256 MiB",
                         json->error);
}

static Status take_event(void *json, JsonEvent event, Text text, Error *error) {
    (void)error;
    TRY(event < JSON_KEY    ? take_value(json, event, text)
        : event == JSON_KEY ? take_key(json, text)
        : event == JSON_END ? close_level(json)
                            : open_level(json, event == JSON_OBJECT));
    return limit_properties(json);
}

static Status parse(GeoJson *json) {
    Intake *intake = json->feature.rows.intake;
    FileIntake *file = &intake->file;
    const Status status = json_read(&json->events, json->source, take_event, json, json->error);
    if (json->events.is_malformed)
        file->is_foreign = !json->is_geojson && !json->is_collection && !json->feature.is_feature &&
                           !json->feature.plain.is_present;
    TRY(json->events.breaks_off ? intake_broken_file(intake, json->error) : status);
    if (json->is_geojson || file->is_broken || (json->is_empty_list && intake_may_be_empty(intake)))
        return feature_finish(&json->feature, json->error);
    file->is_foreign = true;
    return FAIL(
        json->error, TRAJDB_BAD_INPUT,
        "%s: the JSON is not GeoJSON, and none of its first objects has a position; name the keys "
        "with ⟦lat⟧ and ⟦lon⟧, or save a table as a list of objects, as pandas does with orient='records'",
        json->source->name);
}

Status geojson_read(Intake *intake, Source *source, Error *error) {
    GeoJson json = {.source = source, .error = error, .levels[0].next = PART_FEATURE};
    json.feature.rows = (Rows){.intake = intake, .options = intake->options};
    json.geometry = &json.feature.plain;
    intake->file.swap_remedy = " GeoJSON has the longitude first";
    const Status status = parse(&json);
    feature_free(&json.feature);
    ARRAY_FREE(json.nested);
    ARRAY_FREE(json.key);
    return status;
}
