// Which of a table's columns plays which role, from its header names and the user's options.
#pragma once

#include "base/string_list.h"

typedef enum Role {
    ROLE_ID,
    ROLE_LAT,
    ROLE_LON,
    ROLE_TIME,
    ROLE_KEYWORDS,
    ROLE_TEXT,
    ROLE_VISIBLE, // Movebank's mark for outliers
    ROLE_COUNT,
} Role;

enum { MAX_ROLE_COLUMNS = 16 };

// The columns whose cells, joined, give a role its value.
typedef struct RoleColumns {
    size_t count;
    uint32_t columns[MAX_ROLE_COLUMNS];
} RoleColumns;

typedef struct Columns {
    StringList names;
    RoleColumns roles[ROLE_COUNT];
    bool time_is_ambiguous; // several names have "time" or "date" in them, so none was taken
    bool text_is_category;  // it counts only if it holds more than numbers
} Columns;

// Whether these would be a header that gives a position.
bool names_a_position(const Text *cells, size_t count, const trajdb_ingest_options *options);

// Fills `columns`, which must be zeroed. A column that an option names but the header lacks is an error.
Status columns_assign(Columns *columns, const Text *cells, size_t count, const trajdb_ingest_options *options,
                      Error *error);

// What stands between the cells of a role with several columns.
const char *role_joiner(Role role);

// Appends which columns are used for what and which are ignored, and a NUL.
Status columns_describe(const Columns *columns, Bytes *description, Error *error);

// Appends the names of the unused columns for which `wanted` is true (all, if it is NULL), and a NUL.
Status columns_list_unused(const Columns *columns, const bool *wanted, Bytes *list, Error *error);

void columns_free(Columns *columns);
