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

// Ids and words are mostly so short that a call would take longer than comparing them.
static inline bool bytes_equal(const char *a, const char *b, size_t length) {
    if (length > 16)
        return memcmp(a, b, length) == 0;
    if (length >= 8)
        return memcmp(a, b, 8) == 0 && memcmp(a + length - 8, b + length - 8, 8) == 0;
    if (length >= 4)
        return memcmp(a, b, 4) == 0 && memcmp(a + length - 4, b + length - 4, 4) == 0;
    return length == 0 || (a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1]);
}

static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && bytes_equal(a.bytes, b.bytes, a.length);
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

// Compares with a lower-case ASCII `word`, ignoring case.
bool text_is(Text text, const char *word);

// The same for any word of a list, which has spaces between its words.
bool text_is_among(Text text, const char *list);

bool text_has_digit(Text text);

// False for empty text.
bool are_digits(Text text);

// Without spaces and tabs at either end.
static inline Text text_trim(Text text) {
    const char *start = text.bytes;
    const char *end = text_end(text);
    while (start < end && (*start == ' ' || *start == '\t'))
        start++;
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return text_between(start, end);
}

// Without the spaces, tabs and line endings at its start.
Text text_skip_space(Text text);

// As text_take_prefix, for a lower-case ASCII `word` in any case.
bool text_take_word(Text *text, const char *word);

// Takes a line and its ending from `rest`, and returns the line.
Text text_take_line(Text *rest);

// Counts "\n", "\r\n" and "\r".
size_t count_line_endings(Text text);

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
