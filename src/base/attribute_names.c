#include "base/attribute_names.h"

bool names_equal(const char *a, const char *b) {
    while (*a && ascii_lower(*a) == ascii_lower(*b))
        a++, b++;
    return *a == *b;
}

bool is_a_profile_column(const char *name) {
    return text_is_among(text_of(name),
                         "id points keywords first_time last_time min_lat max_lat min_lon max_lon "
                         "radius_m length_m duration_s first_time_us last_time_us");
}

static Status make_name(Text text, const char *option, AttributeName *name, Error *error) {
    if (text.length == 0)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ has an empty name", option);
    if (text.length > TRAJDB_MOST_NAME_BYTES || text_valid_length(text) < text.length)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧: the name '%s' is %s", option, excerpt(text).string,
                    text.length > TRAJDB_MOST_NAME_BYTES ? "past the limit of 128 bytes" : "not UTF-8");
    memcpy(name->text, text.bytes, text.length);
    name->text[text.length] = '\0';
    return TRAJDB_OK;
}

bool attribute_names_have(const AttributeNames *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (names_equal(names->items[i].text, name))
            return true;
    return false;
}

Status attribute_names_add(AttributeNames *names, Text name, const char *option, Error *error) {
    if (names->count == TRAJDB_MOST_ATTRIBUTES)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ takes at most %d columns", option,
                    TRAJDB_MOST_ATTRIBUTES);
    AttributeName *added = &names->items[names->count];
    TRY(make_name(name, option, added, error));
    if (attribute_names_have(names, added->text))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦%s⟧ has the name '%s' twice", option, added->text);
    names->count++;
    return TRAJDB_OK;
}

static const char RENAMING[] = " AS ";

// It has room to show that a name is too long.
typedef struct Unquoted {
    char bytes[TRAJDB_MOST_NAME_BYTES + 1];
} Unquoted;

static bool ends_a_name(const char *rest, bool may_rename) {
    return *rest == '\0' || *rest == ',' || (may_rename && strncmp(rest, RENAMING, strlen(RENAMING)) == 0);
}

// A name that only starts with a quote is taken as it stands. The result may point into `unquoted`.
static Text take_name(const char **rest, bool may_rename, Unquoted *unquoted) {
    const char *start = *rest + strspn(*rest, " ");
    size_t length = 0;
    for (const char *at = start + 1; *start == '"' && *at; at++) {
        if (at[0] == '"' && at[1] != '"') {
            if (!ends_a_name(at + 1, may_rename))
                break;
            *rest = at + 1;
            return (Text){unquoted->bytes, length};
        }
        at += *at == '"';
        if (length < sizeof unquoted->bytes)
            unquoted->bytes[length++] = *at;
    }
    for (*rest = start; !ends_a_name(*rest, may_rename);)
        ++*rest;
    return text_trim(text_between(start, *rest));
}

Status attribute_names_read(const char *list, const char *option, AttributeNames *names,
                            AttributeNames *headers, Error *error) {
    names->count = 0;
    if (headers)
        headers->count = 0;
    for (const char *rest = list; rest; rest = *rest ? rest + 1 : NULL) {
        Unquoted unquoted[2];
        const Text header = take_name(&rest, headers != NULL, &unquoted[0]);
        const bool is_renamed = *rest == RENAMING[0];
        rest += is_renamed ? strlen(RENAMING) : 0;
        TRY(attribute_names_add(names, is_renamed ? take_name(&rest, false, &unquoted[1]) : header, option,
                                error));
        if (headers)
            TRY(make_name(header, option, &headers->items[headers->count++], error));
    }
    return TRAJDB_OK;
}

Status attribute_name_spell(const char *name, const char *separator, Bytes *list, Error *error) {
    const size_t quotes =
        strpbrk(name, ",\"") || strstr(name, RENAMING) || text_trim(text_of(name)).length < strlen(name);
    TRY(bytes_append(list, separator, list->count > 0 ? strlen(separator) : 0, error));
    TRY(bytes_append(list, "\"", quotes, error));
    for (const char *at = name; *at; at++)
        TRY(bytes_append(list, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1, error));
    return bytes_append(list, "\"", quotes, error);
}
