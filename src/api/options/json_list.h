// The values of the options that are written in JSON: a list of ids, or the parameters of an expression.
#pragma once

#include "base/string_list.h"

// Zeroed, it is empty. The arrays point into the list's own memory.
typedef struct JsonList {
    ARRAY(trajdb_datum) values;
    ARRAY(const char *) texts; // of each value, as it was written
    ARRAY(const char *) names; // of each value; empty unless the JSON is an object
    StringList text_bytes, name_bytes;
} JsonList;

// Reads an array or an object of numbers, strings, booleans and nulls, in place of what the list had. The
// error says what is wrong, but not with which option.
Status json_list_read(JsonList *list, const char *json, Error *error);

void json_list_free(JsonList *list);
