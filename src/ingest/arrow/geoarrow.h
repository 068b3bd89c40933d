// Geometries in Arrow's tables, as GeoArrow and GeoParquet describe them.
#pragma once

#include "ingest/arrow/field.h"
#include "ingest/cells/geometry.h"

// Sets `*column` to the column that the table's metadata marks as its geometry, or to NO_NUMBER.
Status geoarrow_find_column(const Field *table, uint32_t *column, Error *error);

// Fills `system` with the reference system of a column and a NUL. It stays empty if the table names none.
Status geoarrow_find_system(const Field *table, uint32_t column, Bytes *system, Error *error);

// Tells whether the metadata says that a column holds polygons, whose rings would pass for lines.
Status geoarrow_has_polygons(const Field *table, uint32_t column, bool *has_polygons, Error *error);

// Adds the vertices to the empty shape. The value is WKB, any text of geometry_parse, a point, or a list of
// points or of lines. A point is a struct or a list of numbers, with the longitude first.
Status geoarrow_read(Value value, GeometryRules rules, Shape *shape, Error *error);
