// The reader for JSON. It looks at the start of the text, and hands it to the reader of its kind.
#include "ingest/readers/json_kinds.h"

#include "ingest/cells/polyline.h"
#include "ingest/readers/formats.h"
#include "ingest/rows/columns.h"

enum { FIRST_LOOK_BYTES = 64 << 10, LAST_LOOK_BYTES = 4 << 20, MOST_PATHS = 8 };

// How ⟦layer⟧ names the objects that are in no other object.
#define TOP "."

typedef struct Look {
    const trajdb_ingest_options *options;
    RecordWalk walk;
    Excerpt key;        // the latest
    Reader read;        // once it is known
    StringList paths;   // of records that have a position
    StringList columns; // of the first such record
    ARRAY(Text) names;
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
    const bool is_geojson = (event == JSON_ARRAY && depth == 1 && text_is(key, "features")) ||
                            (event == JSON_OBJECT && text_is_among(key, "geometry temporalgeometry")) ||
                            (event == JSON_STRING && text_is(key, "type") &&
                             text_is_among(text, "feature featurecollection movingfeature"));
    return is_geojson ? decide(look, geojson_read, error) : TRAJDB_OK;
}

// A file of settings may have "position": "left".
static Status has_a_position(Look *look, const Record *record, bool *has, Error *error) {
    look->names.count = 0;
    for (size_t i = 0; i < MIN(record->members.count, MAX_COLUMNS); i++) {
        const Member member = member_at(record->members, i);
        if (member.value.length == 0 || text_has_digit(member.value) || looks_like_a_polyline(member.value))
            TRY(ARRAY_PUSH(look->names, objects_column_name(member.name, look->options), error));
    }
    *has = names_a_position(look->names.items, look->names.count, look->options);
    return TRAJDB_OK;
}

static Status look_at_record(void *context, const Record *record, Error *error) {
    Look *look = context;
    const char *layer = look->options->layer;
    const Text path = record->path.length > 0 ? record->path : text_of(TOP);
    if (is_in_a_timeline(record))
        return decide(look, timeline_read, error);
    bool is_new = strings_count(&look->paths) < MOST_PATHS && (!layer || text_equal(path, text_of(layer)));
    for (size_t i = 0; i < strings_count(&look->paths); i++)
        is_new &= !text_equal(strings_at(&look->paths, i), path);
    if (is_new)
        TRY(has_a_position(look, record, &is_new, error));
    for (size_t i = 0;
         is_new && strings_count(&look->paths) == 0 && i < MIN(record->members.count, MAX_COLUMNS); i++)
        TRY(strings_add(&look->columns,
                        objects_column_name(member_at(record->members, i).name, look->options), error));
    return is_new ? strings_add(&look->paths, path, error) : TRAJDB_OK;
}

static bool keeps_whole(void *look, Text name) {
    return objects_keep_whole(name, ((const Look *)look)->options);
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

static Status ask_for_a_path(const Look *look, const Source *source, Error *error) {
    Bytes list = {0};
    Status status = strings_list_some(&look->paths, &list, error);
    if (status == TRAJDB_OK)
        status = FAIL(error, TRAJDB_BAD_INPUT,
                      "%s: the objects in several places have positions; choose with ⟦layer⟧ among %s",
                      source->name, list.items);
    ARRAY_FREE(list);
    return status;
}

static Status read_by_kind(Look *look, Intake *intake, Source *source, Error *error) {
    for (size_t length = FIRST_LOOK_BYTES; length <= LAST_LOOK_BYTES; length *= 8) {
        TRY(look_at(look, source, length, error));
        if (look->read || strings_count(&look->paths) > 0 || source_unread(source).length < length)
            break;
    }
    if (look->read || strings_count(&look->paths) == 0)
        return (look->read ? look->read : geojson_read)(intake, source, error);
    if (strings_count(&look->paths) > 1)
        return ask_for_a_path(look, source, error);
    const Text path = strings_at(&look->paths, 0);
    intake->option_uses |= USES_LAYER;
    return objects_read(intake, source, text_is(path, TOP) ? text_of("") : path, &look->columns, error);
}

Status json_file_read(Intake *intake, Source *source, Error *error) {
    Look look = {.options = intake->options};
    const Status status = read_by_kind(&look, intake, source, error);
    strings_free(&look.paths);
    strings_free(&look.columns);
    ARRAY_FREE(look.names);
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
