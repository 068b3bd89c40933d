#include "ingest/feature.h"

#include <inttypes.h>
#include <stdio.h>

static void clear_geometry(Geometry *geometry) {
    geometry->is_present = geometry->is_malformed = false;
    geometry->type.string[0] = '\0';
    geometry->shape.vertices.count = 0;
    strings_clear(&geometry->times);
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

Status feature_column(Feature *feature, Text key, uint32_t *column, Error *error) {
    uint32_t number = 0;
    TRY(strings_intern(&feature->keys, &feature->key_index, (Text){key.bytes, text_valid_length(key)},
                       &number, error));
    if (number == MAX_COLUMNS)
        return source_refuse(feature->rows.intake->file.source, feature->line,
                             "the properties are past the limit of 10,000 columns", error);
    if (number == feature->key_column.count) {
        // The first feature's are all kept, to say what was ignored. Later ones each cost a new look at the
        // roles.
        const bool is_kept = feature->number == 0 || may_have_a_role(key, feature->rows.options);
        TRY(ARRAY_PUSH(feature->key_column, is_kept ? (uint32_t)strings_count(&feature->columns) : NO_NUMBER,
                       error));
        if (is_kept)
            TRY(strings_add(&feature->columns, strings_at(&feature->keys, number), error));
    }
    *column = feature->key_column.items[number];
    return TRAJDB_OK;
}

Status feature_set(Feature *feature, uint32_t column, Text value, Error *error) {
    if (feature->values.bytes.count + value.length > MAX_ROW_BYTES)
        return source_refuse(feature->rows.intake->file.source, feature->line,
                             "the properties are past the limit of 256 MiB", error);
    TRY(ARRAY_PUSH(feature->value_column, column, error));
    return strings_add(&feature->values, value, error);
}

static bool same_columns(const RoleColumns *a, const RoleColumns *b) {
    return a->count == b->count && memcmp(a->columns, b->columns, a->count * sizeof *a->columns) == 0;
}

// Until the end, a property that an option names may be yet to come.
static Status assign_roles(Feature *feature, bool is_final, Error *error) {
    Rows *rows = &feature->rows;
    const char *path = rows->intake->file.source->name;
    const Columns before = rows->columns;
    TRY(ARRAY_RESIZE(feature->cells, strings_count(&feature->columns), error));
    for (size_t i = 0; i < feature->cells.count; i++)
        feature->cells.items[i] = strings_at(&feature->columns, i);
    columns_free(&rows->columns);
    rows->columns = (Columns){.are_properties = true, .may_grow = !is_final};
    if (columns_assign(&rows->columns, feature->cells.items, feature->cells.count, rows->options, error) !=
        TRAJDB_OK) {
        error_prefix(error, "%s: ", path);
        return error->status;
    }
    // Earlier points would have been read by other rules than later ones.
    const RoleColumns *now = rows->columns.roles;
    const bool id_moved = !same_columns(&before.roles[ROLE_ID], &now[ROLE_ID]);
    const bool time_moved =
        before.roles[ROLE_TIME].count > 0 && !same_columns(&before.roles[ROLE_TIME], &now[ROLE_TIME]);
    if (rows->had_points && (id_moved || time_moved))
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s:%" PRIu64 ": this point's properties give another %s than those before it; "
                    "name the right one with --%s",
                    path, feature->line, id_moved ? "id" : "time", id_moved ? "id" : "time");
    return TRAJDB_OK;
}

static Status fill_cells(Feature *feature, Error *error) {
    for (size_t i = 0; i < feature->cells.count; i++)
        feature->cells.items[i] = text_of("");
    for (size_t i = 0; i < feature->value_column.count; i++) {
        const Text value = strings_at(&feature->values, i);
        const uint32_t column = feature->value_column.items[i];
        feature->cells.items[column] = value;
        if (text_valid_length(value) < value.length && column_is_used(&feature->rows.columns, column))
            return FAIL(error, TRAJDB_BAD_INPUT, "property '%s' has an escape for a NUL or half a character",
                        excerpt(strings_at(&feature->columns, column)).string);
    }
    return TRAJDB_OK;
}

// ---- Taking it in ----

static Status give_times(Feature *feature, Geometry *geometry, Error *error) {
    const size_t count = strings_count(&geometry->times);
    const char *option = feature->rows.options->time;
    if (count == 0 || (option && strcmp(option, "none") == 0))
        return TRAJDB_OK;
    if (count != geometry->shape.vertices.count)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "it has %zu positions but %zu times; --time none ignores the times",
                    geometry->shape.vertices.count, count);
    for (size_t i = 0; i < count; i++)
        TRY(intake_time(feature->rows.intake, strings_at(&geometry->times, i), feature->line,
                        &geometry->shape.vertices.items[i].time_us, error));
    return TRAJDB_OK;
}

static Status take_feature(Feature *feature, Error *error) {
    Geometry *geometry = feature->moving.is_present ? &feature->moving : &feature->plain;
    const Text type = text_of(geometry->type.string);
    Shape *shape = &geometry->shape;
    shape->is_line =
        text_is(type, "linestring") || text_is(type, "multilinestring") || text_is(type, "movingpoint");
    if (geometry->is_present && !shape->is_line && !text_is(type, "point")) {
        char note[sizeof geometry->type + 64];
        (void)snprintf(note, sizeof note, "geometries of the type '%s' are ignored", type.bytes);
        return intake_note(feature->rows.intake, note, error);
    }
    if (geometry->is_malformed || (!shape->is_line && shape->vertices.count > 1))
        return FAIL(error, TRAJDB_BAD_INPUT, "its coordinates are not of the form [lon, lat]%s",
                    shape->is_line ? ", ..." : "");
    const Text id = {feature->id.items, feature->id.count};
    if (text_valid_length(id) < id.length)
        return FAIL(error, TRAJDB_BAD_INPUT, "its id has an escape for a NUL or half a character");
    TRY(fill_cells(feature, error));
    if (shape->is_line)
        TRY(give_times(feature, geometry, error));
    return rows_take_shape(&feature->rows, feature->cells.items, shape, id, feature->line, error);
}

Status feature_end(Feature *feature, Error *error) {
    Intake *intake = feature->rows.intake;
    if (feature->number++ == 0 || feature->cells.count < strings_count(&feature->columns))
        TRY(assign_roles(feature, false, error));
    if (take_feature(feature, error) == TRAJDB_OK)
        return TRAJDB_OK;
    if (error->status == TRAJDB_BAD_INPUT && !intake->has_failed)
        error_prefix(error, "feature %" PRIu64 ": ", feature->number);
    return intake_bad_row(intake, feature->line, error);
}

Status feature_finish(Feature *feature, Error *error) {
    if (feature->rows.had_points || feature->rows.had_lines)
        TRY(assign_roles(feature, true, error));
    return rows_finish(&feature->rows, error);
}

void feature_free(Feature *feature) {
    Geometry *geometries[] = {&feature->plain, &feature->moving};
    for (size_t i = 0; i < COUNT_OF(geometries); i++) {
        ARRAY_FREE(geometries[i]->shape.vertices);
        strings_free(&geometries[i]->times);
    }
    rows_free(&feature->rows);
    ARRAY_FREE(feature->id);
    strings_free(&feature->keys);
    hash_index_free(&feature->key_index);
    ARRAY_FREE(feature->key_column);
    strings_free(&feature->columns);
    strings_free(&feature->values);
    ARRAY_FREE(feature->value_column);
    ARRAY_FREE(feature->cells);
}
