#include "base/words.h"

#include <utf8proc.h>

#include "base/number.h"

#define MAX_WEIGHT 1e9

typedef struct Character {
    int32_t code;
    const char *end;
} Character;

static inline Character character_at(const char *at, const char *end) {
    utf8proc_int32_t code = (unsigned char)*at;
    if (code < 0x80)
        return (Character){code, at + 1};
    const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)at, end - at, &code);
    return (Character){code, at + MAX(size, 1)};
}

static inline const char *skip_while(bool (*matches)(int32_t), const char *at, const char *end) {
    while (at < end) {
        const Character character = character_at(at, end);
        if (!matches(character.code))
            break;
        at = character.end;
    }
    return at;
}

// ---- Folding ----

static bool is_ascii(int32_t c) {
    return c < 0x80;
}

static bool is_invisible(int32_t c) {
    return c == 0xAD || (c >= 0x200B && c <= 0x200F) || c == 0x2060 || (c >= 0xFE00 && c <= 0xFE0F) ||
           c == 0xFEFF;
}

static Status fold_unicode(WordSplitter *splitter, Text cell, Error *error) {
    splitter->folded.count = 0;
    TRY(ARRAY_RESERVE(splitter->folded, cell.length, error));
    for (const char *at = cell.bytes; at < text_end(cell);) {
        const Character character = character_at(at, text_end(cell));
        if (!is_invisible(character.code))
            TRY(bytes_append(&splitter->folded, at, (size_t)(character.end - at), error));
        at = character.end;
    }
    // NFKC comes first as well, since it can bring out capitals that folding would not see.
    TRY(normalise(&splitter->normaliser, &splitter->folded, FOLD_NOTHING, error));
    return normalise(&splitter->normaliser, &splitter->folded, FOLD_CASE, error);
}

static Status fold(WordSplitter *splitter, Text cell, Text *folded, Error *error) {
    if (skip_while(is_ascii, cell.bytes, text_end(cell)) < text_end(cell)) {
        TRY(fold_unicode(splitter, cell, error));
    } else {
        TRY(ARRAY_RESIZE(splitter->folded, cell.length, error));
        for (size_t i = 0; i < cell.length; i++)
            splitter->folded.items[i] = ascii_lower(cell.bytes[i]);
    }
    *folded = (Text){splitter->folded.items, splitter->folded.count};
    return TRAJDB_OK;
}

// ---- Text ----

static bool is_letter_mark_or_digit(int32_t c) {
    const utf8proc_category_t category = utf8proc_category(c);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

static bool is_japanese_or_chinese(int32_t c) {
    return (c >= 0x3005 && c <= 0x3007) || (c >= 0x3040 && c <= 0x30FF) || (c >= 0x3400 && c <= 0x9FFF) ||
           (c >= 0x20000 && c <= 0x323AF);
}

static bool is_in_spaced_word(int32_t c) {
    return is_letter_mark_or_digit(c) && !is_japanese_or_chinese(c);
}

static bool is_in_unspaced_run(int32_t c) {
    return is_letter_mark_or_digit(c) && is_japanese_or_chinese(c);
}

static Status emit_character_pairs(WordSplitter *splitter, const char *at, const char *end, Error *error) {
    const char *second = character_at(at, end).end;
    if (second == end)
        return splitter->sink(splitter->context, text_between(at, end), 0, error);
    while (second < end) {
        const char *third = character_at(second, end).end;
        TRY(splitter->sink(splitter->context, text_between(at, third), 0, error));
        at = second;
        second = third;
    }
    return TRAJDB_OK;
}

static Status split_text(WordSplitter *splitter, Text text, Error *error) {
    const char *end = text_end(text);
    for (const char *at = text.bytes; at < end;) {
        const char *word_end = skip_while(is_in_spaced_word, at, end);
        const char *run_end = skip_while(is_in_unspaced_run, word_end, end);
        if (word_end > at)
            TRY(splitter->sink(splitter->context, text_between(at, word_end), 0, error));
        if (run_end > word_end)
            TRY(emit_character_pairs(splitter, word_end, run_end, error));
        at = run_end > at ? run_end : character_at(at, end).end;
    }
    return TRAJDB_OK;
}

// ---- Keywords ----

typedef struct ItemCounts {
    size_t weighted, words, numbers;
    size_t fractions, zeros, ones; // among the numbers
} ItemCounts;

// Numbers alone may be the ids of words, as in "17 4 9". A fraction, a repeated 0, or nothing but 0 and 1 is
// the mark of a vector, whose meaning lies in the positions.
static bool is_dense_vector(ItemCounts counts) {
    return counts.words == 0 && counts.numbers > 1 &&
           (counts.fractions > 0 || counts.zeros > 1 ||
            (counts.zeros > 0 && counts.zeros + counts.ones == counts.numbers));
}

// The white space that NFKC leaves.
static bool is_white_space(int32_t c) {
    return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ') || c == 0x85 || c == 0x1680 || c == 0x2028 ||
           c == 0x2029;
}

static inline bool is_separator(int32_t c) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))
        return false;
    return is_white_space(c) || c == ',' || c == ';' || c == '|' || c == '[' || c == ']' || c == '{' ||
           c == '}' || c == '"' || c == '\'' || c == 0x3001;
}

static inline bool is_in_item(int32_t c) {
    return !is_separator(c);
}

static bool is_number(Text text, double *value) {
    return number_scan(text.bytes, text_end(text), value) == text_end(text);
}

// A weight is unsigned, but a negative one is recognised so that it can be refused.
static bool is_weight(Text text, double *weight) {
    return is_number(text, weight) && text.bytes[0] != '+';
}

static Status emit_weighted(WordSplitter *splitter, Text word, double weight, Error *error) {
    if (weight < 0 || weight > MAX_WEIGHT)
        return FAIL(error, TRAJDB_BAD_INPUT, "the weight %g of keyword '%s' is outside 0 to 1e9", weight,
                    excerpt(word).string);
    return weight == 0 ? TRAJDB_OK : splitter->sink(splitter->context, word, weight, error);
}

// Matches `"key": weight` at `at` and returns its end, or NULL.
static const char *match_map_entry(const char *at, const char *end, Text *key, double *weight) {
    const char *closing = *at == '"' || *at == '\'' ? memchr(at + 1, *at, (size_t)(end - at - 1)) : NULL;
    const char *colon = closing ? skip_while(is_white_space, closing + 1, end) : end;
    if (colon == end || *colon != ':')
        return NULL;
    const char *number = skip_while(is_white_space, colon + 1, end);
    const char *number_end = skip_while(is_in_item, number, end);
    *key = text_between(at + 1, closing);
    return is_weight(text_between(number, number_end), weight) ? number_end : NULL;
}

static Status emit_map_key(WordSplitter *splitter, Text key, double weight, Error *error) {
    const char *end = text_end(key);
    for (const char *at = skip_while(is_separator, key.bytes, end); at < end;) {
        const char *word_end = skip_while(is_in_item, at, end);
        TRY(emit_weighted(splitter, text_between(at, word_end), weight, error));
        at = skip_while(is_separator, word_end, end);
    }
    return TRAJDB_OK;
}

// Copies the item at `*at` to `splitter->item`, closing up the space in `cafe: 0.8`.
static Status take_item(WordSplitter *splitter, const char **at, const char *end, Error *error) {
    splitter->item.count = 0;
    for (;;) {
        const char *stop = skip_while(is_in_item, *at, end);
        TRY(bytes_append(&splitter->item, *at, (size_t)(stop - *at), error));
        *at = stop;
        const char *next = stop[-1] == ':' ? skip_while(is_white_space, stop, end) : end;
        double weight = 0;
        if (next == end || !(is_digit(*next) || *next == '.' ||
                             is_weight(text_between(next, skip_while(is_in_item, next, end)), &weight)))
            return TRAJDB_OK;
        *at = next;
    }
}

static Status emit_unweighted(WordSplitter *splitter, Text item, ItemCounts *counts, Error *error) {
    double value = 0;
    if (is_number(item, &value)) {
        counts->numbers++;
        counts->fractions += memchr(item.bytes, '.', item.length) || memmem(item.bytes, item.length, "e-", 2);
        counts->zeros += value == 0;
        counts->ones += value == 1;
    } else {
        counts->words++;
    }
    return splitter->sink(splitter->context, item, 0, error);
}

static Status emit_item(WordSplitter *splitter, ItemCounts *counts, Error *error) {
    const Text item = {splitter->item.items, splitter->item.count};
    const char *colon = memrchr(item.bytes, ':', item.length);
    double value = 0;
    if (colon && colon > item.bytes && is_weight(text_between(colon + 1, text_end(item)), &value)) {
        counts->weighted++;
        splitter->weight_may_be_a_tag = value != 1 && are_digits(text_between(colon + 1, text_end(item)));
        const Status status = emit_weighted(splitter, text_between(item.bytes, colon), value, error);
        splitter->weight_may_be_a_tag = false;
        return status;
    }
    return emit_unweighted(splitter, item, counts, error);
}

static Status split_keywords(WordSplitter *splitter, Text cell, Error *error) {
    ItemCounts counts = {0};
    const char *end = text_end(cell);
    const bool may_have_weights = cell.length > 0 && memchr(cell.bytes, ':', cell.length);
    for (const char *at = cell.bytes; at < end;) {
        Text key = {0};
        double weight = 0;
        const char *entry_end = may_have_weights ? match_map_entry(at, end, &key, &weight) : NULL;
        const Character character = character_at(at, end);
        if (entry_end) {
            TRY(emit_map_key(splitter, key, weight, error));
            counts.weighted++;
            at = entry_end;
        } else if (is_separator(character.code)) {
            at = character.end;
        } else if (may_have_weights) {
            TRY(take_item(splitter, &at, end, error));
            TRY(emit_item(splitter, &counts, error));
        } else {
            const Text item = text_between(at, skip_while(is_in_item, at, end));
            TRY(emit_unweighted(splitter, item, &counts, error));
            at = text_end(item);
        }
    }
    if (counts.weighted > 0 && counts.numbers > 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "keywords '%s' have a bare number among weighted words; write weights with a decimal "
                    "point, as in cafe:0.8",
                    excerpt(cell).string);
    if (is_dense_vector(counts))
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "keywords '%s' look like a dense vector; write word:weight pairs, as in 17:0.8",
                    excerpt(cell).string);
    return TRAJDB_OK;
}

Status words_split(WordSplitter *splitter, Text keywords, Text text, Error *error) {
    Text folded = {0};
    TRY(fold(splitter, keywords, &folded, error));
    TRY(split_keywords(splitter, folded, error));
    TRY(fold(splitter, text, &folded, error));
    return split_text(splitter, folded, error);
}

Status words_split_plainly(WordSplitter *splitter, Text text, Error *error) {
    Text folded = {0};
    TRY(fold(splitter, text, &folded, error));
    if (skip_while(is_ascii, folded.bytes, text_end(folded)) < text_end(folded))
        TRY(normalise(&splitter->normaliser, &splitter->folded, FOLD_ACCENTS, error));
    return split_text(splitter, (Text){splitter->folded.items, splitter->folded.count}, error);
}

void words_free(WordSplitter *splitter) {
    normaliser_free(&splitter->normaliser);
    ARRAY_FREE(splitter->folded);
    ARRAY_FREE(splitter->item);
}
