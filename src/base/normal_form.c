// These are the steps of utf8proc_map. That function orders combining marks by swapping neighbours, which
// takes seconds for a cell full of them, so the ordering is done here.
#include "base/normal_form.h"

#include <string.h>
#include <utf8proc.h>

enum { LONGEST_DECOMPOSITION = 32 }; // U+FDFA has the longest, of 18 characters

static Status cannot_read(utf8proc_ssize_t code, Error *error) {
    return FAIL(error, TRAJDB_BAD_INPUT, "cannot read words: %s", utf8proc_errmsg(code));
}

static Status decompose(Normaliser *normaliser, const Bytes *text, utf8proc_option_t options, Error *error) {
    normaliser->characters.count = 0;
    for (size_t at = 0; at < text->count;) {
        utf8proc_int32_t character = 0;
        int grapheme_state = 0;
        const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text->items + at,
                                                       (utf8proc_ssize_t)(text->count - at), &character);
        if (size < 0)
            return cannot_read(size, error);
        TRY(ARRAY_RESERVE(normaliser->characters, normaliser->characters.count + LONGEST_DECOMPOSITION,
                          error));
        const utf8proc_ssize_t count =
            utf8proc_decompose_char(character, normaliser->characters.items + normaliser->characters.count,
                                    LONGEST_DECOMPOSITION, options, &grapheme_state);
        if (count < 0 || count >= LONGEST_DECOMPOSITION)
            return cannot_read(count < 0 ? count : UTF8PROC_ERROR_OVERFLOW, error);
        normaliser->characters.count += (size_t)count;
        at += (size_t)size;
    }
    return TRAJDB_OK;
}

// Sorts the marks after each base character by their combining class, and keeps the order within a class.
static Status order_marks(Normaliser *normaliser, Error *error) {
    enum { CHARACTER_BITS = 21, CLASS_SHIFT = 56 };
    int32_t *characters = normaliser->characters.items;
    U64s *marks = &normaliser->marks;
    marks->count = 0;
    for (size_t i = 0; i <= normaliser->characters.count; i++) {
        const uint64_t mark_class = i < normaliser->characters.count
                                        ? (uint64_t)utf8proc_get_property(characters[i])->combining_class
                                        : 0;
        if (mark_class > 0) {
            TRY(ARRAY_PUSH(
                *marks, mark_class << CLASS_SHIFT | (uint64_t)i << CHARACTER_BITS | (uint64_t)characters[i],
                error));
            continue;
        }
        u64s_sort(marks);
        for (size_t j = 0; j < marks->count; j++)
            characters[i - marks->count + j] = (int32_t)(marks->items[j] & ((1U << CHARACTER_BITS) - 1));
        marks->count = 0;
    }
    return TRAJDB_OK;
}

static void drop_accents(Normaliser *normaliser) {
    int32_t *characters = normaliser->characters.items;
    size_t kept = 0;
    for (size_t i = 0; i < normaliser->characters.count; i++)
        if (characters[i] < 0x300 || characters[i] > 0x36F)
            characters[kept++] = characters[i];
    normaliser->characters.count = kept;
}

Status normalise(Normaliser *normaliser, Bytes *text, Folding folding, Error *error) {
    const utf8proc_option_t options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | (folding == FOLD_CASE ? UTF8PROC_CASEFOLD : 0);
    if (text->count == 0)
        return TRAJDB_OK;
    TRY(decompose(normaliser, text, options, error));
    if (folding == FOLD_ACCENTS)
        drop_accents(normaliser);
    TRY(order_marks(normaliser, error));
    // This composes the characters, and writes UTF-8 and a NUL over them.
    const utf8proc_ssize_t length = utf8proc_reencode(
        normaliser->characters.items, (utf8proc_ssize_t)normaliser->characters.count, options);
    if (length < 0)
        return cannot_read(length, error);
    text->count = 0;
    return bytes_append(text, normaliser->characters.items, (size_t)length, error);
}

void normaliser_free(Normaliser *normaliser) {
    ARRAY_FREE(normaliser->characters);
    ARRAY_FREE(normaliser->marks);
}
