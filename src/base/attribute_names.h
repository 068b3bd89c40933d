// The lists of names that the options `keep`, `show`, `same` and `different` take.
#pragma once

#include "base/array.h"
#include "base/text.h"

typedef struct AttributeName {
    char text[TRAJDB_MOST_NAME_BYTES + 1];
} AttributeName;

typedef struct AttributeNames {
    size_t count;
    AttributeName items[TRAJDB_MOST_ATTRIBUTES];
} AttributeNames;

// Ignores the case of ASCII letters, as SQL does.
bool names_equal(const char *a, const char *b);

bool attribute_names_have(const AttributeNames *names, const char *name);

// Adds a name for the option. It fails if the name is empty, is too long, comes twice or is one too many.
Status attribute_names_add(AttributeNames *names, Text name, const char *option, Error *error);

// Reads a list such as `type,"weight, kg"`, which may be NULL. If `headers` is not NULL, an item may also be
// `HEADER AS NAME`, and `headers` gets the first half of each item.
Status attribute_names_read(const char *list, const char *option, AttributeNames *names,
                            AttributeNames *headers, Error *error);

// Appends a name to such a list, in quotes if it needs them, and after the separator unless it is the first.
Status attribute_name_spell(const char *name, const char *separator, Bytes *list, Error *error);

// Tells whether `where` knows the name as that of the id or of another column of `list`.
bool is_a_profile_column(const char *name);
