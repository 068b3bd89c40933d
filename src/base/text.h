// Borrowed runs of bytes, not NUL-terminated.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct Text {
    const char *bytes;
    size_t length;
} Text;

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline Text text_between(const char *start, const char *end) {
    return (Text){start, (size_t)(end - start)};
}

static inline const char *text_end(Text text) {
    return text.bytes + text.length;
}

static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

// Compares with a lower-case ASCII `word`, ignoring case.
bool text_is(Text text, const char *word);

bool text_has_digit(Text text);

// Without spaces and tabs at either end.
Text text_trim(Text text);

// If `text` starts or ends with the string, removes it and returns true.
bool text_take_prefix(Text *text, const char *prefix);
bool text_take_suffix(Text *text, const char *suffix);

// Takes what stands before the next `separator`, and the separator. False once `rest` is used up.
bool text_take_field(Text *rest, char separator, Text *field);

// The length of the longest start of `text` that is UTF-8 with no NUL.
size_t text_valid_length(Text text);

// A copy short enough for a message. `excerpt(text).string` lives to the end of the statement.
typedef struct Excerpt {
    char string[96];
} Excerpt;

Excerpt excerpt(Text text);
