// What users have added to the file's schema, as far as it concerns trajdb. None of it is damage.
#pragma once

#include "store/connection.h"

// Has SQLite read the schema. A definition that this SQLite cannot parse, such as a view in newer syntax, is
// passed over, and `unread_definition` of the store says which.
Status schema_load(Store *store, Error *error);

// For a writer. Sets `added_index` of the store to the name of an index on one of trajdb's own tables, and
// fails if a change might leave such an index out of date.
Status schema_examine_indexes(Store *store, Error *error);

enum { APPLICATION_ID = 0x74726A64 }; // "trjd"

// Makes the tables of the present format version in a blank file.
Status schema_create(Store *store, Error *error);

// Runs an ALTER TABLE.
Status schema_alter(Store *store, const char *statement, Error *error);

// Version 1 does not record the source. A trip's id is its source, a '#' and the time of its start.
#define SOURCE_IN_VERSION_1                                                                                  \
    "CASE WHEN id GLOB '?*#[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]T*Z' AND rtrim(id, '0123456789-:.TZ') " \
    "GLOB '*#'"                                                                                              \
    " THEN substr(id, 1, length(rtrim(id, '0123456789-:.TZ')) - 1) ELSE id END"

// Marks the file as having the present format version, and gives it that version's tables. trajdb_attribute
// has no rows yet, and stat_info either has none or has no lengths.
Status schema_upgrade(Store *store, Error *error);
