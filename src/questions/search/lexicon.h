// An inverted index of a track set: the places that have each plain word, and the tracks that visit each
// place.
#pragma once

#include "base/monitor.h"
#include "base/tracks.h"

// A list of numbers for each of some keys.
typedef struct Lists {
    U64s starts; // one for each key, and then the end of the last list
    U32s items;
} Lists;

static inline const uint32_t *list_begin(const Lists *lists, size_t key) {
    return lists->items.items + lists->starts.items[key];
}

static inline size_t list_length(const Lists *lists, size_t key) {
    return lists->starts.items[key + 1] - lists->starts.items[key];
}

// Zeroed, it is empty and has no words.
typedef struct Lexicon {
    bool is_built;
    StringList words; // plain words; some point has each of them
    HashIndex word_index;
    Lists places_of_word;
    Lists tracks_of_place; // with a track once for each of its points there
} Lexicon;

// Fills a zeroed lexicon. Every track of the set must have its points. After a failure it is zeroed again.
Status lexicon_build(Lexicon *lexicon, const TrackSet *set, const Monitor *monitor, Error *error);

// Returns the number of a plain word, or NO_NUMBER.
static inline uint32_t lexicon_find(const Lexicon *lexicon, Text word) {
    return strings_look_up(&lexicon->words, &lexicon->word_index, word, hash_probe(word.bytes, word.length));
}

// Leaves it zeroed.
void lexicon_free(Lexicon *lexicon);
