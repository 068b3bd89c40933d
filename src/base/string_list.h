// Many strings in one buffer, each followed by a NUL. A zeroed list is empty and valid.
#pragma once

#include "base/hash_index.h"
#include "base/text.h"

typedef struct StringList {
    Bytes bytes;
    U64s ends; // just past each NUL
} StringList;

static inline size_t strings_count(const StringList *list) {
    return list->ends.count;
}

// The result is also NUL-terminated, and lives until the list grows.
static inline Text strings_at(const StringList *list, size_t number) {
    const size_t start = number == 0 ? 0 : list->ends.items[number - 1];
    return (Text){list->bytes.items + start, list->ends.items[number] - start - 1};
}

// `text` must not point into the list.
Status strings_add(StringList *list, Text text, Error *error);

// The number of `text`, which is added if new. Every string of the list must have come through `index`.
Status strings_intern(StringList *list, HashIndex *index, Text text, uint32_t *number, Error *error);

// The same for a `probe` that hash_probe has made of the text already.
Status strings_intern_probed(StringList *list, HashIndex *index, Text text, HashProbe probe, uint32_t *number,
                             Error *error);

// As that, but it adds nothing, and returns NO_NUMBER for a text that is new.
static inline uint32_t strings_look_up(const StringList *list, const HashIndex *index, Text text,
                                       HashProbe probe) {
    uint32_t number = hash_index_next(index, &probe);
    while (number != NO_NUMBER && !text_equal(strings_at(list, number), text))
        number = hash_index_next(index, &probe);
    return number;
}

static inline bool strings_have(const StringList *list, const HashIndex *index, Text text) {
    return strings_look_up(list, index, text, hash_probe(text.bytes, text.length)) != NO_NUMBER;
}

// Makes a string of what was appended to `bytes` directly.
Status strings_end(StringList *list, Error *error);

// For a caller that then fills in the bytes, NULs included, and the ends.
Status strings_resize(StringList *list, size_t count, size_t bytes, Error *error);

// Sorts strings that hold no NUL by their bytes, and drops repeats. String i of the old list is string
// `renumbered[i]` of the new.
Status strings_sort_unique(StringList *list, U32s *renumbered, Error *error);

// In a sorted list, the number of strings that sort before `string`.
size_t strings_lower_bound(const StringList *list, const char *string);

// In a sorted list, the number of `string`, or NO_NUMBER.
uint32_t strings_find(const StringList *list, const char *string);

// The same, but quicker for strings that are asked for in order. `*hint` starts at 0, and is kept between
// calls.
uint32_t strings_find_next(const StringList *list, const char *string, size_t *hint);

// Appends the first twenty strings for a message, as in 'a', 'b', ... and a NUL.
Status strings_list_some(const StringList *list, Bytes *message, Error *error);

static inline void strings_clear(StringList *list) {
    list->bytes.count = list->ends.count = 0;
}

void strings_free(StringList *list);
