#include "ingest/readers/feature.h"

#include <inttypes.h>
#include <stdio.h>

#include "ingest/cells/reference_system.h"

static void clear_geometry(Geometry *geometry) {
    geometry->is_present = geometry->is_malformed = geometry->has_other_members = false;
    geometry->type.string[0] = '\0';
    shape_clear(&geometry->shape);
    strings_clear(&geometry->times);
    strings_clear(&geometry->coordinate_times);
}

void feature_begin(Feature *feature, uint64_t line) {
    feature->line = line;
    feature->is_feature = false;
    feature->id.count = feature->value_column.count = 0;
    strings_clear(&feature->values);
    clear_geometry(&feature->plain);
    clear_geometry(&feature->moving);
}

// ---- Properties ----

void feature_forget_keys(Feature *feature) {
    strings_free(&feature->keys);
    hash_index_free(&feature->key_index);
    ARRAY_FREE(feature->key_column);
    strings_free(&feature->columns);
    ARRAY_FREE(feature->value_column);
    ARRAY_FREE(feature->assigned);
}

Status feature_column(Feature *feature, Text key, uint32_t *column, Error *error) {
    uint32_t number = 0;
    TRY(strings_intern(&feature->keys, &feature->key_index, (Text){key.bytes, text_valid_length(key)},
                       &number, error));
    if (number == MAX_COLUMNS)
        return source_refuse(feature->rows.intake->file.source, feature->line,
                             "the properties are past the limit of 10,000 columns", error);
    if (number == feature->key_column.count) {
        // The first feature's are all kept, to say what was ignored.
        const bool is_kept = feature->number == 0 || may_have_a_role(key, feature->rows.options);
        TRY(ARRAY_PUSH(feature->key_column, is_kept ? (uint32_t)strings_count(&feature->columns) : NO_NUMBER,
                       error));
        if (is_kept)
            TRY(strings_add(&feature->columns, strings_at(&feature->keys, number), error));
    }
    *column = feature->key_column.items[number];
    return TRAJDB_OK;
}

Status feature_set(Feature *feature, uint32_t column, Text value, bool is_number, Error *error) {
    // A writer that gives every feature the same properties writes null for an id that none of them has.
    if (value.length == 0 && !feature->rows.options->id &&
        may_be_an_id(strings_at(&feature->columns, column)))
        return TRAJDB_OK;
    feature->values_are_numbers.count = feature->value_column.count;
    TRY(ARRAY_PUSH(feature->values_are_numbers, is_number, error));
    TRY(ARRAY_PUSH(feature->value_column, column, error));
    return strings_add(&feature->values, value, error);
}

static bool same_columns(const RoleColumns *a, const RoleColumns *b) {
    return a->count == b->count && memcmp(a->columns, b->columns, a->count * sizeof *a->columns) == 0;
}

// The roles among this feature's properties or, at the end, among all: only then must an option's be there.
static Status assign_roles(Feature *feature, const trajdb_ingest_options *options, bool is_final,
                           Error *error) {
    Rows *rows = &feature->rows;
    const U32s *own = &feature->value_column;
    TRY(ARRAY_RESIZE(feature->cells, strings_count(&feature->columns), error));
    TRY(ARRAY_RESIZE(feature->assigned, own->count, error));
    for (size_t i = 0; i < feature->cells.count; i++)
        feature->cells.items[i] = is_final ? strings_at(&feature->columns, i) : text_of("");
    for (size_t i = 0; i < own->count; i++) {
        feature->assigned.items[i] = own->items[i];
        feature->cells.items[own->items[i]] = strings_at(&feature->columns, own->items[i]);
    }
    columns_free(&rows->columns);
    rows->columns = (Columns){.are_properties = true, .may_grow = !is_final};
    const Status status =
        columns_assign(&rows->columns, feature->cells.items, feature->cells.count, options, error);
    if (status != TRAJDB_OK)
        error_prefix(error, "%s: ", rows->intake->file.source->name);
    TRY(status);
    return is_final ? TRAJDB_OK : rows_read_header(rows, error);
}

static bool roles_are_current(const Feature *feature) {
    const U32s *own = &feature->value_column;
    return feature->assigned.items && feature->cells.count == strings_count(&feature->columns) &&
           feature->assigned.count == own->count &&
           (own->count == 0 ||
            memcmp(feature->assigned.items, own->items, own->count * sizeof *own->items) == 0);
}

static Status check_point_id(Feature *feature, Error *error) {
    const RoleColumns *own = &feature->rows.columns.roles[ROLE_ID];
    if (feature->rows.point_count == 0)
        feature->point_id = *own;
    if (feature->rows.options->id || same_columns(own, &feature->point_id))
        return TRAJDB_OK;
    return FAIL(error, TRAJDB_BAD_INPUT,
                "its id is not in the same property as the first point's; name one with ⟦id⟧");
}

static Status fill_cells(Feature *feature, Error *error) {
    TRY(ARRAY_RESIZE(feature->cells_are_numbers, feature->cells.count, error));
    feature->rows.cells_are_numbers = feature->cells_are_numbers.items;
    for (size_t i = 0; i < feature->cells.count; i++)
        feature->cells.items[i] = text_of("");
    for (size_t i = 0; i < feature->value_column.count; i++) {
        const Text value = strings_at(&feature->values, i);
        const uint32_t column = feature->value_column.items[i];
        feature->cells.items[column] = value;
        feature->cells_are_numbers.items[column] = feature->values_are_numbers.items[i];
        if (text_valid_length(value) < value.length && column_is_used(&feature->rows.columns, column))
            return FAIL(error, TRAJDB_BAD_INPUT, "property '%s' has an escape for a NUL or half a character",
                        excerpt(strings_at(&feature->columns, column)).string);
    }
    return TRAJDB_OK;
}

// ---- Taking it in ----

static Status give_times(Feature *feature, Geometry *geometry, Error *error) {
    const StringList *times =
        strings_count(&geometry->times) > 0 ? &geometry->times : &geometry->coordinate_times;
    const size_t count = strings_count(times);
    Shape *shape = &geometry->shape;
    if (count == 0 || (!shape->is_line && count != 1) || option_is_none(feature->rows.options->time))
        return TRAJDB_OK;
    // A position with no fix may have a time of its own, or not.
    const bool counts_all = count == shape->vertices_written;
    if (!counts_all && count != shape->vertices.count)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "it has %zu positions but %zu times; ⟦time=none⟧ ignores the times",
                    shape->vertices.count, count);
    for (size_t i = 0; i < shape->vertices.count; i++) {
        Vertex *vertex = &shape->vertices.items[i];
        TRY(intake_time(feature->rows.intake, strings_at(times, counts_all ? vertex->number : i),
                        feature->line, &vertex->time_us, error));
    }
    return TRAJDB_OK;
}

static Status take_feature(Feature *feature, Error *error) {
    Geometry *geometry = feature->moving.is_present ? &feature->moving : &feature->plain;
    const Text type = text_of(geometry->type.string);
    Shape *shape = &geometry->shape;
    shape->is_line =
        !geometry->has_other_members &&
        text_is_among(type,
                      "linestring multilinestring multipoint movinggeometrycollection " MOVING_POINT_TYPES);
    if (geometry->is_present && !shape->is_line && !text_is(type, "point")) {
        char note[sizeof geometry->type + 64];
        (void)snprintf(note, sizeof note, "geometries of the type '%s' are ignored", type.bytes);
        return intake_warn(feature->rows.intake, note, error);
    }
    if (geometry->is_malformed || (!shape->is_line && shape->vertices.count > 1))
        return FAIL(error, TRAJDB_BAD_INPUT, "its coordinates are not of the form [lon, lat]%s",
                    shape->is_line ? ", ..." : "");
    const Text id = feature->id.count > 0 ? (Text){feature->id.items, feature->id.count} : text_of("");
    if (text_valid_length(id) < id.length)
        return FAIL(error, TRAJDB_BAD_INPUT, "its id has an escape for a NUL or half a character");
    TRY(fill_cells(feature, error));
    if (!shape->is_line && shape->vertices.count > 0)
        TRY(check_point_id(feature, error));
    TRY(give_times(feature, geometry, error));
    return rows_take_shape(&feature->rows, feature->cells.items, shape, id, feature->line, error);
}

static Status check_system(const Feature *feature, Error *error) {
    if (feature->other_system.string[0] == '\0' || feature->rows.options->crs)
        return TRAJDB_OK;
    (void)reference_system_refuse(text_of(feature->other_system.string), error);
    return intake_stop(feature->rows.intake, feature->line, error);
}

Status feature_end(Feature *feature, Error *error) {
    Intake *intake = feature->rows.intake;
    TRY(check_system(feature, error));
    feature->number++;
    if (!roles_are_current(feature))
        TRY(assign_roles(feature, feature->rows.options, false, error));
    if (take_feature(feature, error) == TRAJDB_OK)
        return TRAJDB_OK;
    if (error->status == TRAJDB_BAD_INPUT && !intake->has_failed)
        error_prefix(error, "feature %" PRIu64 ": ", feature->number);
    return intake_bad_row(intake, feature->line, error);
}

Status feature_finish(Feature *feature, Error *error) {
    TRY(check_system(feature, error));
    // What --time names may have been an array, which is no column.
    trajdb_ingest_options options = *feature->rows.options;
    if (feature->had_named_times) {
        options.time = "none";
        feature->rows.intake->option_uses |= USES_TIME_COLUMN;
    }
    feature->value_column.count = 0;
    if (feature->rows.point_count > 0 || feature->rows.shape_count > 0)
        TRY(assign_roles(feature, &options, true, error));
    return rows_finish(&feature->rows, error);
}

void feature_free(Feature *feature) {
    Geometry *geometries[] = {&feature->plain, &feature->moving};
    for (size_t i = 0; i < COUNT_OF(geometries); i++) {
        ARRAY_FREE(geometries[i]->shape.vertices);
        strings_free(&geometries[i]->times);
        strings_free(&geometries[i]->coordinate_times);
    }
    rows_free(&feature->rows);
    ARRAY_FREE(feature->id);
    feature_forget_keys(feature);
    strings_free(&feature->values);
    ARRAY_FREE(feature->cells);
    ARRAY_FREE(feature->values_are_numbers);
    ARRAY_FREE(feature->cells_are_numbers);
}
