#include "base/string_list.h"

Status strings_add(StringList *list, Text text, Error *error) {
    TRY(bytes_append(&list->bytes, text.bytes, text.length, error));
    return strings_end(list, error);
}

Status strings_end(StringList *list, Error *error) {
    TRY(ARRAY_PUSH(list->bytes, '\0', error));
    return ARRAY_PUSH(list->ends, list->bytes.count, error);
}

Status strings_intern(StringList *list, HashIndex *index, Text text, uint32_t *number, Error *error) {
    HashProbe probe = hash_probe(text.bytes, text.length);
    while ((*number = hash_index_next(index, &probe)) != NO_NUMBER)
        if (text_equal(strings_at(list, *number), text))
            return TRAJDB_OK;
    TRY(strings_add(list, text, error));
    return hash_index_add(index, probe, number, error);
}

Status strings_resize(StringList *list, size_t count, size_t bytes, Error *error) {
    TRY(ARRAY_RESIZE(list->bytes, bytes, error));
    return ARRAY_RESIZE(list->ends, count, error);
}

static int compare_numbered(const void *left, const void *right, void *list) {
    return strcmp(strings_at(list, *(const uint32_t *)left).bytes,
                  strings_at(list, *(const uint32_t *)right).bytes);
}

static bool is_sorted_unique(const StringList *list) {
    for (size_t i = 1; i < strings_count(list); i++)
        if (strcmp(strings_at(list, i - 1).bytes, strings_at(list, i).bytes) >= 0)
            return false;
    return true;
}

static Status copy_unique(const StringList *list, const uint32_t *order, StringList *sorted,
                          uint32_t *renumbered, Error *error) {
    for (size_t i = 0; i < strings_count(list); i++) {
        const Text text = strings_at(list, order[i]);
        if (i == 0 || !text_equal(text, strings_at(list, order[i - 1])))
            TRY(strings_add(sorted, text, error));
        renumbered[order[i]] = (uint32_t)strings_count(sorted) - 1;
    }
    return TRAJDB_OK;
}

Status strings_sort_unique(StringList *list, U32s *renumbered, Error *error) {
    const size_t count = strings_count(list);
    TRY(ARRAY_RESIZE(*renumbered, count, error));
    for (size_t i = 0; i < count; i++)
        renumbered->items[i] = (uint32_t)i;
    if (is_sorted_unique(list))
        return TRAJDB_OK;

    uint32_t *order = NULL;
    TRY(ALLOCATE(order, count, error));
    memcpy(order, renumbered->items, count * sizeof *order);
    qsort_r(order, count, sizeof *order, compare_numbered, list);
    StringList sorted = {0};
    const Status status = copy_unique(list, order, &sorted, renumbered->items, error);
    free(order);
    strings_free(status == TRAJDB_OK ? list : &sorted);
    if (status == TRAJDB_OK)
        *list = sorted;
    return status;
}

size_t strings_lower_bound(const StringList *list, const char *string) {
    size_t low = 0;
    size_t high = strings_count(list);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(strings_at(list, middle).bytes, string) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t strings_find(const StringList *list, const char *string) {
    const size_t number = strings_lower_bound(list, string);
    const bool found = number < strings_count(list) && strcmp(strings_at(list, number).bytes, string) == 0;
    return found ? (uint32_t)number : NO_NUMBER;
}

void strings_free(StringList *list) {
    ARRAY_FREE(list->bytes);
    ARRAY_FREE(list->ends);
}
