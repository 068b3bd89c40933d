#include "ingest/cells/name_words.h"

static bool is_small_letter(char c) {
    return c >= 'a' && c <= 'z';
}

static bool is_in_word(char c) {
    return is_digit(c) || is_small_letter(ascii_lower(c));
}

Excerpt name_words(Text name) {
    Excerpt words = {{0}};
    size_t length = 0;
    for (size_t i = 0; i < name.length && length + 2 < sizeof words.string; i++) {
        const char c = name.bytes[i];
        if (!is_in_word(c))
            continue;
        if (length > 0 &&
            (!is_in_word(name.bytes[i - 1]) || (c != ascii_lower(c) && is_small_letter(name.bytes[i - 1]))))
            words.string[length++] = ' ';
        words.string[length++] = ascii_lower(c);
    }
    return words;
}

bool words_include(const Excerpt *words, const char *list) {
    Text rest = text_of(words->string);
    for (Text word; text_take_field(&rest, ' ', &word);)
        if (text_is_among(word, list))
            return true;
    return false;
}

Text last_word(const Excerpt *words) {
    const char *space = strrchr(words->string, ' ');
    return text_of(space ? space + 1 : words->string);
}

Text name_bracketed(Text name) {
    size_t start = 1;
    while (start < name.length && name.bytes[start] != '(' && name.bytes[start] != '[')
        start++;
    size_t end = start;
    while (end < name.length && name.bytes[end] != ')' && name.bytes[end] != ']')
        end++;
    return start < name.length ? (Text){name.bytes + start + 1, end - start - 1} : text_of("");
}
