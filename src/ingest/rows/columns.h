// Which of a table's columns plays which role, from its header names and the user's options.
#pragma once

#include "base/attribute_names.h"
#include "base/string_list.h"

typedef enum Role {
    ROLE_ID,
    ROLE_LINE_ID, // in its place, where a row is a whole trajectory
    ROLE_LAT,
    ROLE_LON,
    ROLE_POSITION,
    ROLE_GEOMETRY,
    ROLE_TIME,
    ROLE_KEYWORDS,
    ROLE_TEXT,
    ROLE_VISIBLE,    // Movebank's mark for outliers
    ROLE_HEMISPHERE, // N or S, and E or W
    ROLE_ORDER,      // sequence numbers
    ROLE_ZONE,       // of the time
    ROLE_SYSTEM,     // the reference system, which is only checked
    ROLE_COUNT,
} Role;

enum { MAX_ROLE_COLUMNS = 16 };

// The columns whose cells, joined, give a role its value.
typedef struct RoleColumns {
    size_t count;
    uint32_t columns[MAX_ROLE_COLUMNS];
} RoleColumns;

typedef struct Columns {
    bool are_properties; // of features, which have their positions elsewhere
    bool are_attributes; // of a table that has ids, but no points
    bool may_grow;       // so that a column that an option names need not be there yet
    StringList names;
    RoleColumns roles[ROLE_COUNT];
    size_t kept_count;
    uint32_t kept[TRAJDB_MOST_ATTRIBUTES]; // as attributes; NO_NUMBER for a column that is not there
    bool are_an_export;       // so the kept columns are no more than attributes, whatever their names
    bool has_named_id;        // in a table of attributes, the option `id` has named its columns
    RoleColumns empty_ids;    // that have an id's name, but were passed over
    bool id_may_number_rows;  // it was found by a name as vague as "id"
    bool line_id_is_an_owner; // such as a user, who has many lines
    bool zone_name_is_vague;
    bool time_is_ambiguous; // several names have "time" or "date" in them, so none was taken
    bool text_is_category;  // it counts only if it holds more than numbers
} Columns;

Status columns_check_options(const trajdb_ingest_options *options, Error *error);

// Whether these would be a header that gives a position.
bool names_a_position(const Text *cells, size_t count, const trajdb_ingest_options *options);

// Whether these would be the header of a table of attributes.
bool names_an_id(const Text *cells, size_t count, const trajdb_ingest_options *options);

// Whether a property of this name could be given a role, or be kept.
bool may_have_a_role(Text name, const trajdb_ingest_options *options);

bool column_has_a_role(const Columns *columns, size_t column);

// It has a role, or is kept.
bool column_is_used(const Columns *columns, size_t column);

// Fills `columns`, which must be zeroed but for its first three fields. A column that an option names but the
// header lacks is an error.
Status columns_assign(Columns *columns, const Text *cells, size_t count, const trajdb_ingest_options *options,
                      Error *error);

// Leaves out the id's column, which has turned out to be empty, and takes the next with a usual name, if any.
Status columns_pass_over_id(Columns *columns, Error *error);

bool column_was_passed_over(const Columns *columns, size_t column);

// Whether a property of this name could be the id.
bool may_be_an_id(Text name);

// The name that would be taken for the id, or NO_NUMBER.
uint32_t usual_id_among(const Text *names, size_t count);

// Whether these cells repeat the header, apart from quotes and padding.
bool columns_match_header(const Columns *columns, const Text *cells, size_t count);

const char *role_name(Role role);

// What stands between the cells of a role with several columns.
const char *role_joiner(Role role);

// Appends which columns are used for what and which are ignored, and a NUL.
Status columns_describe(const Columns *columns, Bytes *description, Error *error);

// Appends the names of the unused columns for which `wanted` is true (all, if it is NULL), and a NUL.
Status columns_list_unused(const Columns *columns, const bool *wanted, Bytes *list, Error *error);

void columns_free(Columns *columns);
