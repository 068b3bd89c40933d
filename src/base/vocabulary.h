// The words of a whole database, with what their idf is worked out from.
#pragma once

#include "base/tracks.h"

// A zeroed vocabulary is empty and valid.
typedef struct Vocabulary {
    StringList words; // in byte order; some point has each of them
    I64s word_points; // the number of points that have each word
    uint64_t points;  // of the database
} Vocabulary;

// The weight of a word that so many of a database's points have. Rare words weigh more.
static inline double idf_of(double points, double points_with) {
    return log((1 + points) / (1 + points_with)) + 1;
}

// Adds `sign` times the points of some tracks, or of all if `tracks` is NULL. The set must have its terms. A
// word leaves the vocabulary when its count comes to 0.
Status vocabulary_count(Vocabulary *vocabulary, const TrackSet *set, const U32s *tracks, int sign,
                        Error *error);

// Adds the counts of another vocabulary, which may be negative.
Status vocabulary_add(Vocabulary *vocabulary, const Vocabulary *more, Error *error);

// Adds up many vocabularies, with each word taking part in only a few merges. Zeroed, it is empty.
typedef struct VocabularySum {
    Vocabulary levels[64]; // level i holds 2^i of the vocabularies, if that bit of `count` is set
    uint64_t count;
} VocabularySum;

// Counts all tracks of the set.
Status vocabulary_sum_count(VocabularySum *sum, const TrackSet *set, int sign, Error *error);

// Adds the sum to `total` unless `status` is a failure, and frees the sum. Returns the first failure.
Status vocabulary_sum_finish(VocabularySum *sum, Vocabulary *total, Status status, Error *error);

// Leaves it zeroed.
void vocabulary_free(Vocabulary *vocabulary);
