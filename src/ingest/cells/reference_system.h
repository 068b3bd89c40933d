// The coordinate reference systems that files name. Degrees that are WGS 84's to within about 3 m are taken
// as they are.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum SystemKind {
    SYSTEM_UNKNOWN,     // the text names none that trajdb knows of
    SYSTEM_LIKE_WGS84,  // such as EPSG:4326, ETRS89 or GDA2020
    SYSTEM_OTHER_DATUM, // in degrees too, such as Tokyo or NAD27, but up to hundreds of metres away
    SYSTEM_OTHER_CODE,  // any other code of EPSG, most of which are projections
} SystemKind;

// Reads a code, as in 4326, EPSG:4326 or urn:ogc:def:crs:EPSG::4326, or a datum's name.
SystemKind reference_system_kind(Text name);

// For a whole definition, such as WKT, this is false, since a projection's definition may mention WGS 84.
bool reference_system_needs_no_conversion(Text system);

// For a message: a code as it is, or the name within a definition.
Excerpt reference_system_title(Text system);

// Fails with a message that names the system and the remedy.
Status reference_system_refuse(Text name, Error *error);

// The same for a number from PostGIS, unless the system is like WGS 84. 0 stands for none.
Status reference_system_check_srid(uint32_t srid, Error *error);
