#include "base/string_list.h"

#include <stdio.h>

Status strings_add(StringList *list, Text text, Error *error) {
    TRY(ARRAY_RESERVE(list->bytes, list->bytes.count + text.length + 1, error));
    char *copy = list->bytes.items + list->bytes.count;
    list->bytes.count += text.length + 1;
    copy[text.length] = '\0';
    if (text.length > 0)
        memcpy(copy, text.bytes, text.length);
    return ARRAY_PUSH(list->ends, list->bytes.count, error);
}

Status strings_end(StringList *list, Error *error) {
    TRY(ARRAY_PUSH(list->bytes, '\0', error));
    return ARRAY_PUSH(list->ends, list->bytes.count, error);
}

Status strings_intern_probed(StringList *list, HashIndex *index, Text text, HashProbe probe, uint32_t *number,
                             Error *error) {
    *number = strings_look_up(list, index, text, probe);
    if (*number != NO_NUMBER)
        return TRAJDB_OK;
    TRY(strings_add(list, text, error));
    return hash_index_add(index, probe, number, error);
}

Status strings_intern(StringList *list, HashIndex *index, Text text, uint32_t *number, Error *error) {
    return strings_intern_probed(list, index, text, hash_probe(text.bytes, text.length), number, error);
}

Status strings_resize(StringList *list, size_t count, size_t bytes, Error *error) {
    TRY(ARRAY_RESIZE(list->bytes, bytes, error));
    return ARRAY_RESIZE(list->ends, count, error);
}

static size_t lower_bound_within(const StringList *list, const char *string, size_t low, size_t high) {
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(strings_at(list, middle).bytes, string) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t strings_lower_bound(const StringList *list, const char *string) {
    return lower_bound_within(list, string, 0, strings_count(list));
}

uint32_t strings_find_next(const StringList *list, const char *string, size_t *hint) {
    const size_t count = strings_count(list);
    size_t low = 0;
    size_t probe = *hint;
    // The next few strings are tried one by one, and then the steps double.
    for (size_t step = 1; probe<count; probe += step, step *= probe> * hint + 2 ? 2 : 1) {
        const int order = strcmp(strings_at(list, probe).bytes, string);
        if (order == 0) {
            *hint = probe + 1;
            return (uint32_t)probe;
        }
        if (order > 0)
            break;
        low = probe + 1;
    }
    const size_t number = lower_bound_within(list, string, low, MIN(probe, count));
    const bool found = number < count && strcmp(strings_at(list, number).bytes, string) == 0;
    *hint = number + found;
    return found ? (uint32_t)number : NO_NUMBER;
}

uint32_t strings_find(const StringList *list, const char *string) {
    const size_t number = strings_lower_bound(list, string);
    const bool found = number < strings_count(list) && strcmp(strings_at(list, number).bytes, string) == 0;
    return found ? (uint32_t)number : NO_NUMBER;
}

Status strings_list_some(const StringList *list, Bytes *message, Error *error) {
    enum { MOST_LISTED = 20 };
    for (size_t i = 0; i < MIN(strings_count(list), MOST_LISTED + 1); i++) {
        char item[sizeof(Excerpt) + 8];
        const int length = snprintf(item, sizeof item, i == MOST_LISTED ? "%s..." : "%s'%s'",
                                    i == 0 ? "" : ", ", excerpt(strings_at(list, i)).string);
        TRY(bytes_append(message, item, (size_t)length, error));
    }
    return ARRAY_PUSH(*message, '\0', error);
}

void strings_free(StringList *list) {
    ARRAY_FREE(list->bytes);
    ARRAY_FREE(list->ends);
}
