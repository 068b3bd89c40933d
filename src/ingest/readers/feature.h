// A GeoJSON feature, gathered in whatever order its members come, and then taken as a row of a table whose
// columns are its properties.
#pragma once

#include "ingest/rows/rows.h"

// MobilityDB has used the last two.
#define MOVING_POINT_TYPES "movingpoint movinggeompoint movinggeogpoint"

// A feature may have a plain geometry, a moving one, or both.
typedef struct Geometry {
    bool is_present;
    Excerpt type;
    Shape shape;
    bool is_malformed;
    bool has_other_members;      // of a type that is no moving point
    StringList times;            // from a list
    StringList coordinate_times; // from the positions, which serve if there is no list
} Geometry;

// Set `rows.intake` and `rows.options`, and zero the rest.
typedef struct Feature {
    Rows rows;
    uint64_t number, line;
    bool is_feature;      // it says so, or has a member that only a feature has
    bool had_named_times; // any feature has had a list under the name that --time gives
    Excerpt other_system; // that a `crs` has named, which is not like WGS 84
    Bytes id;
    Geometry plain, moving;

    StringList keys; // of every feature so far
    HashIndex key_index;
    U32s key_column;    // NO_NUMBER for a key that plays no role
    StringList columns; // their names
    StringList values;  // of this feature
    U32s value_column;
    ARRAY(bool) values_are_numbers, cells_are_numbers;
    U32s assigned; // the value_column that the roles are for
    ARRAY(Text) cells;
    RoleColumns point_id; // of the first point, which the others must share
} Feature;

void feature_begin(Feature *feature, uint64_t line);

// Forgets the properties so far, which were a collection's.
void feature_forget_keys(Feature *feature);

// Gives NO_NUMBER if the property's value is not wanted.
Status feature_column(Feature *feature, Text key, uint32_t *column, Error *error);

Status feature_set(Feature *feature, uint32_t column, Text value, bool is_number, Error *error);

// Takes it in, or counts it.
Status feature_end(Feature *feature, Error *error);

// After the last.
Status feature_finish(Feature *feature, Error *error);

void feature_free(Feature *feature);
