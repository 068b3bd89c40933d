// What users have added to the file's schema, as far as it concerns trajdb. None of it is damage.
#pragma once

#include "store/connection.h"

// Has SQLite read the schema. A definition that this SQLite cannot parse, such as a view in newer syntax, is
// passed over, and `unread_definition` of the store says which.
Status schema_load(Store *store, Error *error);

// For a writer. Sets `added_index` of the store to the name of an index on one of trajdb's own tables, and
// fails if a change might leave such an index out of date.
Status schema_examine_indexes(Store *store, Error *error);
