// Finds a value in a small piece of JSON, such as the metadata of a column.
#pragma once

#include "ingest/json/json.h"

// Follows the keys, of which the last is NULL. `found` gets a string's own text, or the JSON of an object, or
// a number's digits; and then a NUL. It is left empty if the value is missing or null, or the JSON is
// malformed.
Status json_look_up(Text json, const char *const *keys, Bytes *found, Error *error);
