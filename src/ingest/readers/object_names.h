// How the members of a plain object in JSON become the columns of a table.
#pragma once

#include "ingest/json/records.h"

// How the option `layer` names the objects that are in no other object.
#define TOP_PATH "."

// A record's path as that option names it.
static inline Text layer_of_path(Text path) {
    return path.length > 0 ? path : text_of(TOP_PATH);
}

// The name of a member as a column. It is shorter if the member is in a mere wrapper, such as "location".
Text object_column_name(Text member_name, const trajdb_ingest_options *options);

// Whether an object under this name is one cell, as weighted keywords are.
bool object_is_one_cell(Text member_name, const trajdb_ingest_options *options);

// Tells whether a record's members would give a row its position. A null does only if it `may_be_null`.
Status object_has_a_position(Members members, bool may_be_null, const trajdb_ingest_options *options,
                             bool *has, Error *error);
