#include "base/text.h"

#include <stdint.h>
#include <utf8proc.h>

bool text_is(Text text, const char *word) {
    size_t i = 0;
    while (i < text.length && word[i] && ascii_lower(text.bytes[i]) == word[i])
        i++;
    return i == text.length && !word[i];
}

bool text_is_among(Text text, const char *list) {
    Text rest = text_of(list);
    for (Text word; text_take_field(&rest, ' ', &word);)
        if (word.length == text.length && text_is(text, excerpt(word).string))
            return true;
    return false;
}

bool text_has_digit(Text text) {
    for (size_t i = 0; i < text.length; i++)
        if (is_digit(text.bytes[i]))
            return true;
    return false;
}

bool are_digits(Text text) {
    for (size_t i = 0; i < text.length; i++)
        if (!is_digit(text.bytes[i]))
            return false;
    return text.length > 0;
}

Text text_skip_space(Text text) {
    while (text.length > 0 && is_space(text.bytes[0]))
        text = (Text){text.bytes + 1, text.length - 1};
    return text;
}

bool text_take_word(Text *text, const char *word) {
    const size_t length = strlen(word);
    if (text->length < length || !text_is((Text){text->bytes, length}, word))
        return false;
    *text = (Text){text->bytes + length, text->length - length};
    return true;
}

Text text_take_line(Text *rest) {
    size_t length = 0;
    while (length < rest->length && rest->bytes[length] != '\n' && rest->bytes[length] != '\r')
        length++;
    const Text line = {rest->bytes, length};
    *rest = (Text){rest->bytes + length, rest->length - length};
    text_take_prefix(rest, "\r");
    text_take_prefix(rest, "\n");
    return line;
}

size_t count_line_endings(Text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.bytes[i] == '\r' || (text.bytes[i] == '\n' && (i == 0 || text.bytes[i - 1] != '\r'));
    return count;
}

bool text_take_prefix(Text *text, const char *prefix) {
    const size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->bytes, prefix, length) != 0)
        return false;
    *text = (Text){text->bytes + length, text->length - length};
    return true;
}

bool text_take_suffix(Text *text, const char *suffix) {
    const size_t length = strlen(suffix);
    if (text->length < length || memcmp(text_end(*text) - length, suffix, length) != 0)
        return false;
    text->length -= length;
    return true;
}

bool text_take_field(Text *rest, char separator, Text *field) {
    if (!rest->bytes)
        return false;
    const char *stop = memchr(rest->bytes, separator, rest->length);
    *field = stop ? text_between(rest->bytes, stop) : *rest;
    *rest = stop ? text_between(stop + 1, text_end(*rest)) : (Text){NULL, 0};
    return true;
}

enum { RUN_BYTES = 64 };

// A high bit shows in a byte that is not ASCII, or, once 1 is taken from each byte, in a NUL.
static inline uint64_t other_than_ascii(const char *eight_bytes) {
    uint64_t eight = 0;
    memcpy(&eight, eight_bytes, sizeof eight);
    return (eight | (eight - UINT64_C(0x0101010101010101))) & UINT64_C(0x8080808080808080);
}

static inline bool is_ascii_without_nul(const char *bytes, size_t length) {
    uint64_t others = 0;
    for (size_t i = 0; length < sizeof others && i < length; i++)
        others |= (signed char)bytes[i] <= 0;
    for (size_t i = 0; length >= sizeof others && i < length; i += sizeof others)
        others |= other_than_ascii(bytes + (i + sizeof others < length ? i : length - sizeof others));
    return others == 0;
}

size_t text_valid_length(Text text) {
    size_t valid = 0;
    while (valid < text.length) {
        const bool is_last = text.length - valid < RUN_BYTES;
        const size_t end = is_last ? text.length : valid + RUN_BYTES;
        if (is_last ? is_ascii_without_nul(text.bytes + valid, end - valid)
                    : is_ascii_without_nul(text.bytes + valid, RUN_BYTES))
            valid = end;
        while (valid < end) {
            utf8proc_int32_t character = (unsigned char)text.bytes[valid];
            utf8proc_ssize_t size = 1;
            if (character >= 0x80)
                size = utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + valid,
                                        (utf8proc_ssize_t)(text.length - valid), &character);
            if (size < 0 || character == 0)
                return valid;
            valid += (size_t)size;
        }
    }
    return valid;
}

Excerpt excerpt(Text text) {
    static const char ellipsis[] = "...";
    Excerpt result = {{0}};
    const size_t room = sizeof result.string - sizeof ellipsis;
    const size_t kept = text_valid_length((Text){text.bytes, text.length < room ? text.length : room});
    memcpy(result.string, text.bytes, kept);
    if (kept < text.length)
        memcpy(result.string + kept, ellipsis, sizeof ellipsis);
    return result;
}
