// The words that set a cluster apart. If a word is in the share p of the cluster's tracks and in the smaller
// share q of all tracks, its weight is p log(p / q). So a telling word is both common inside and rare
// outside.
#pragma once

#include "base/vocabulary.h"

// Zeroed, it is empty and valid.
typedef struct TellingWords {
    const TrackSet *set;
    const StringList *vocabulary;
    size_t track_count;
    U32s word_of; // each of the set's words as a word of the vocabulary, since the set may repeat them
    U32s in_all, in_cluster; // for each word, the tracks that have it
    U32s last_track;         // that has been counted for each word
    U32s found;              // the words that have been counted
    Bytes text;
} TellingWords;

// Counts the words of all the tracks that were clustered. They must be loaded.
Status telling_words_open(TellingWords *words, const TrackSet *set, const Vocabulary *vocabulary,
                          const U32s *tracks, Error *error);

// Puts in `text` up to five words, the most telling first, with spaces between them and a NUL after them.
Status telling_words_find(TellingWords *words, const uint32_t *members, size_t count, Error *error);

void telling_words_free(TellingWords *words);
