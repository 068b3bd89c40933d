#include "ingest/arrow/geoarrow.h"

#include <math.h>

#include "ingest/json/lookup.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

// ---- Metadata ----

static Text extension_of(const Field *field) {
    const Text name = schema_metadata(field->schema, "ARROW:extension:name");
    return name.bytes ? name : text_of("");
}

static bool is_a_geometry(const Field *field) {
    Text extension = extension_of(field);
    return text_take_prefix(&extension, "geoarrow.") || text_is(extension, "ogc.wkb");
}

Status geoarrow_find_column(const Field *table, uint32_t *column, Error *error) {
    Bytes primary = {0};
    const Status status =
        json_look_up(schema_metadata(table->schema, "geo"), KEYS("primary_column"), &primary, error);
    *column = NO_NUMBER;
    for (uint32_t i = 0; status == TRAJDB_OK && i < table->child_count; i++) {
        const Text name = field_name(&table->children[i]);
        const bool is_primary = primary.count > 0 && text_equal(name, text_of(primary.items));
        if (is_primary || (is_a_geometry(&table->children[i]) &&
                           (*column == NO_NUMBER || (primary.count == 0 && text_is(name, "geometry")))))
            *column = i;
    }
    ARRAY_FREE(primary);
    return status;
}

// A column's own metadata comes before that of GeoParquet's table.
static Status look_up(const Field *table, uint32_t column, const char *key, Bytes *found, Error *error) {
    const Field *field = &table->children[column];
    TRY(json_look_up(schema_metadata(field->schema, "ARROW:extension:metadata"), KEYS(key), found, error));
    return found->count > 0 ? TRAJDB_OK
                            : json_look_up(schema_metadata(table->schema, "geo"),
                                           KEYS("columns", field_name(field).bytes, key), found, error);
}

// A system with a code goes by that, as in EPSG:4326, since the commonest codes then need no GDAL.
static Status shorten(Bytes *system, Bytes *authority, Bytes *code, Error *error) {
    const Text whole = text_of(system->items);
    TRY(json_look_up(whole, KEYS("id", "authority"), authority, error));
    TRY(json_look_up(whole, KEYS("id", "code"), code, error));
    if (authority->count == 0 || code->count == 0)
        return TRAJDB_OK;
    authority->items[authority->count - 1] = ':';
    SWAP(*system, *authority);
    return ARRAY_APPEND(*system, *code, error);
}

Status geoarrow_find_system(const Field *table, uint32_t column, Bytes *system, Error *error) {
    TRY(look_up(table, column, "crs", system, error));
    Bytes authority = {0};
    Bytes code = {0};
    const Status status = system->count > 0 ? shorten(system, &authority, &code, error) : TRAJDB_OK;
    ARRAY_FREE(authority);
    ARRAY_FREE(code);
    return status;
}

Status geoarrow_has_polygons(const Field *table, uint32_t column, bool *has_polygons, Error *error) {
    Bytes encoding = {0};
    const Status status = look_up(table, column, "encoding", &encoding, error);
    *has_polygons = text_is_among(extension_of(&table->children[column]),
                                  "geoarrow.polygon geoarrow.multipolygon geoarrow.box") ||
                    (encoding.count > 0 && text_is_among(text_of(encoding.items), "polygon multipolygon"));
    ARRAY_FREE(encoding);
    return status;
}

// ---- Values ----

static Status no_geometry(Error *error) {
    return FAIL(error, TRAJDB_BAD_INPUT,
                "the value is not a point or a line; a point is a list of two to four numbers, or a struct "
                "of x and y");
}

static Status add_point(Value point, Shape *shape, Error *error) {
    const Field *field = point.field;
    const bool is_a_struct = field->kind == FIELD_STRUCT;
    const Items items = is_a_struct ? (Items){0, (int64_t)field->child_count} : value_items(point);
    Coordinates found = {.count = (size_t)(items.end - items.first)};
    if (found.count == 0)
        return TRAJDB_OK;
    if (found.count < 2 || found.count > COUNT_OF(found.values) ||
        (is_a_struct && !(text_is_among(field_name(&field->children[0]), "x lon lng longitude") &&
                          text_is_among(field_name(&field->children[1]), "y lat latitude"))))
        return no_geometry(error);
    for (size_t i = 0; i < found.count; i++) {
        Value number;
        const bool is_there = value_of_child(point, is_a_struct ? i : 0,
                                             is_a_struct ? point.index : items.first + (int64_t)i, &number);
        found.values[i] = is_there ? value_real(number) : NAN;
        if (isinf(found.values[i]) ||
            (is_there && (number.field->kind < FIELD_SIGNED || number.field->kind > FIELD_REAL)))
            return no_geometry(error);
    }
    return shape_add_coordinates(shape, &found, error);
}

// NOLINTNEXTLINE(misc-no-recursion): a field's depth is limited
static Status add_vertices(Value value, Shape *shape, Error *error) {
    const Field *field = value.field;
    if (field->kind != FIELD_STRUCT && !field_is_a_list(field))
        return no_geometry(error);
    if (field->kind == FIELD_STRUCT || field->children[0].kind < FIELD_LIST)
        return add_point(value, shape, error);
    shape->is_line = true;
    const Items items = value_items(value);
    for (int64_t i = items.first; i < items.end; i++) {
        Value item;
        if (value_of_child(value, 0, i, &item))
            TRY(add_vertices(item, shape, error));
    }
    return TRAJDB_OK;
}

Status geoarrow_read(Value value, GeometryRules rules, Shape *shape, Error *error) {
    return field_has_bytes(value.field) ? geometry_parse(value_bytes(value), rules, shape, error)
                                        : add_vertices(value, shape, error);
}
