#include <stdlib.h>

#include "cli/cli.h"
#include "cli/console.h"

int word_list_add(WordList *words, char *word) {
    if (word && words->count == words->capacity) {
        const size_t capacity = 2 * words->capacity + 16;
        char **items = (char **)reallocarray((void *)words->items, capacity, sizeof *items);
        if (items)
            *words = (WordList){items, words->count, capacity};
    }
    if (!word || words->count == words->capacity) {
        free(word);
        return COMPLAIN(EXIT_FAILURE, "out of memory");
    }
    words->items[words->count++] = word;
    return 0;
}

void word_list_free(WordList *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free((void *)words->items);
    *words = (WordList){0};
}
