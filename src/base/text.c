#include "base/text.h"

#include <stdint.h>
#include <utf8proc.h>

bool text_is(Text text, const char *word) {
    size_t i = 0;
    while (i < text.length && word[i] && ascii_lower(text.bytes[i]) == word[i])
        i++;
    return i == text.length && !word[i];
}

bool text_has_digit(Text text) {
    for (size_t i = 0; i < text.length; i++)
        if (is_digit(text.bytes[i]))
            return true;
    return false;
}

Text text_trim(Text text) {
    const char *start = text.bytes;
    const char *end = text_end(text);
    while (start < end && (*start == ' ' || *start == '\t'))
        start++;
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return text_between(start, end);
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

static bool eight_are_ascii_without_nul(const char *bytes) {
    uint64_t eight = 0;
    memcpy(&eight, bytes, sizeof eight);
    return ((eight | (eight - 0x0101010101010101U)) & 0x8080808080808080U) == 0;
}

size_t text_valid_length(Text text) {
    size_t valid = 0;
    while (valid < text.length) {
        if (text.length - valid >= 8 && eight_are_ascii_without_nul(text.bytes + valid)) {
            valid += 8;
            continue;
        }
        utf8proc_int32_t character = (unsigned char)text.bytes[valid];
        utf8proc_ssize_t size = 1;
        if (character >= 0x80)
            size = utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + valid,
                                    (utf8proc_ssize_t)(text.length - valid), &character);
        if (size < 0 || character == 0)
            break;
        valid += (size_t)size;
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
