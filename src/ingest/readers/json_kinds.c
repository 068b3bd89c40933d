// The reader for JSON. It looks at the start of the text, and hands it to the reader of its kind.
#include "ingest/readers/json_kinds.h"

#include "ingest/readers/formats.h"
#include "ingest/readers/layers.h"

enum { FIRST_LOOK_BYTES = 64 << 10, LAST_LOOK_BYTES = 4 << 20, MOST_PATHS = 8 };

typedef struct Look {
    const trajdb_ingest_options *options;
    RecordWalk walk;
    Excerpt key;        // the latest
    Reader read;        // once it is known
    StringList paths;   // of records that have a position
    StringList columns; // of the first such record
} Look;

static Status decide(Look *look, Reader read, Error *error) {
    look->read = read;
    return FAIL(error, TRAJDB_BAD_INPUT, "there is no need to look further");
}

static Status watch_for_geojson(void *context, JsonEvent event, Text text, Error *error) {
    Look *look = context;
    const size_t depth = look->walk.events.depth;
    if (depth != (look->walk.opened[1].is_object ? 1U : 2U))
        return TRAJDB_OK;
    if (event == JSON_KEY) {
        look->key = excerpt(text);
        return TRAJDB_OK;
    }
    const Text key = text_of(look->key.string);
    const bool is_a_feature = (event == JSON_ARRAY && depth == 1 && text_is(key, "features")) ||
                              (event == JSON_OBJECT && text_is(key, "temporalgeometry")) ||
                              (event == JSON_STRING && text_is(key, "type") &&
                               text_is_among(text, "feature featurecollection movingfeature"));
    return is_a_feature ? decide(look, geojson_read, error) : TRAJDB_OK;
}

// A bare geometry, or a feature that does not say that it is one. But a point with no `properties` has its id
// and its time beside its geometry, where GeoJSON has nothing.
static bool is_geojson(const Record *record) {
    bool has_a_geometry = false;
    bool is_a_point = false;
    bool has_properties = false;
    bool has_coordinates = false;
    bool has_a_type = false;
    for (size_t i = 0; i < record->members.count && record->path.length == 0; i++) {
        Member member = member_at(record->members, i);
        is_a_point |= text_is(member.name, "geometry.type") && text_is(member.value, "point");
        has_coordinates |= text_is(member.name, "coordinates");
        has_a_type |= text_is(member.name, "type") &&
                      text_is_among(member.value, "point multipoint linestring multilinestring movingpoint");
        has_properties |= text_take_prefix(&member.name, "properties.");
        has_a_geometry |= text_is(member.name, "geometry.type");
    }
    return (has_coordinates && has_a_type) || (has_a_geometry && (has_properties || !is_a_point));
}

static Status look_at_record(void *context, const Record *record, Error *error) {
    Look *look = context;
    const char *layer = look->options->layer;
    const Text path = layer_of_path(record->path);
    if (is_in_a_timeline(record))
        return decide(look, timeline_read, error);
    if (is_geojson(record))
        return decide(look, geojson_read, error);
    bool is_new = strings_count(&look->paths) < MOST_PATHS && (!layer || text_equal(path, text_of(layer)));
    for (size_t i = 0; i < strings_count(&look->paths); i++)
        is_new &= !text_equal(strings_at(&look->paths, i), path);
    if (is_new)
        TRY(object_has_a_position(record->members, true, look->options, &is_new, error));
    for (size_t i = 0;
         is_new && strings_count(&look->paths) == 0 && i < MIN(record->members.count, MAX_COLUMNS); i++)
        TRY(strings_add(&look->columns, object_column_name(member_at(record->members, i).name, look->options),
                        error));
    return is_new ? strings_add(&look->paths, path, error) : TRAJDB_OK;
}

static bool keeps_whole(void *look, Text name) {
    return object_is_one_cell(name, ((const Look *)look)->options);
}

// A fault of the text is left for the reader to report.
static Status look_at(Look *look, Source *source, size_t length, Error *error) {
    TRY(source_fill(source, length, error));
    Source start;
    source_view(source, (Text){source_unread(source).bytes, MIN(source_unread(source).length, length)},
                &start);
    look->walk = (RecordWalk){
        .context = look, .take = look_at_record, .is_one_value = keeps_whole, .watch = watch_for_geojson};
    Status status = records_walk(&look->walk, &start, error);
    if (look->walk.events.breaks_off)
        status = records_salvage(&look->walk, true, error);
    records_free(&look->walk);
    return status == TRAJDB_BAD_INPUT ? TRAJDB_OK : status;
}

static Status read_by_kind(Look *look, Intake *intake, Source *source, Error *error) {
    for (size_t length = FIRST_LOOK_BYTES; length <= LAST_LOOK_BYTES; length *= 8) {
        TRY(look_at(look, source, length, error));
        // A list inside an object may yet turn out to be a mere member of GeoJSON.
        if (look->read ||
            (strings_count(&look->paths) > 0 && text_is(strings_at(&look->paths, 0), TOP_PATH)) ||
            source_unread(source).length < length)
            break;
    }
    const char *layer = intake->options->layer;
    // The list that is asked for may start later than the look has reached.
    if (layer && strcmp(layer, "features") == 0)
        intake->option_uses |= USES_LAYER;
    else if (layer && strings_count(&look->paths) == 0 && source_unread(source).length >= LAST_LOOK_BYTES)
        TRY(strings_add(&look->paths, text_of(layer), error));
    if (look->read || strings_count(&look->paths) == 0)
        return (look->read ? look->read : geojson_read)(intake, source, error);
    if (strings_count(&look->paths) > 1)
        return layer_ask(source, SEVERAL_LISTS, &look->paths, error);
    const Text path = strings_at(&look->paths, 0);
    intake->option_uses |= USES_LAYER;
    return objects_read(intake, source, text_is(path, TOP_PATH) ? text_of("") : path, &look->columns, error);
}

Status json_file_read(Intake *intake, Source *source, Error *error) {
    Look look = {.options = intake->options};
    const Status status = read_by_kind(&look, intake, source, error);
    strings_free(&look.paths);
    strings_free(&look.columns);
    return status;
}

Status records_read(Intake *intake, RecordWalk *walk, Source *source, Error *error) {
    Status status = records_walk(walk, source, error);
    if (walk->events.breaks_off) {
        // A bad row before the break is the first fault.
        const Error cause = *error;
        status = records_salvage(walk, false, error);
        if (status == TRAJDB_OK) {
            *error = cause;
            status = intake_broken_file(intake, error);
        }
    }
    records_free(walk);
    return status;
}
