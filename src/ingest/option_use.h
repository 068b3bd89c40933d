// An option for reading that no file has a use for is refused, since the user expects an effect from it.
#pragma once

#include "base/error.h"

// Bits, which the readers set as they go.
typedef enum OptionUse {
    USES_PROPERTIES = 1 << 0, // keywords, text and order
    USES_POSITION = 1 << 1,   // lat, lon, position, geometry and columns
    USES_HEMISPHERE = 1 << 2,
    USES_TIME_COLUMN = 1 << 3,
    USES_TIME_RULES = 1 << 4, // time_format and timezone
    USES_INTERVAL = 1 << 5,
    USES_ID_COLUMN = 1 << 6,
    USES_KEPT_COLUMNS = 1 << 7,
    USES_GEOMETRY = 1 << 8,
    USES_LAYER = 1 << 9,
    USES_SYSTEM = 1 << 10, // crs
} OptionUse;

// Whether the option is given, and is not "none".
bool option_names_columns(const char *option);

bool option_is_none(const char *option);

// `uses` has the bits of all the files of a command.
Status options_check_use(const trajdb_ingest_options *options, unsigned uses, Error *error);
