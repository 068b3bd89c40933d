// An itinerary is the stops that a search asks for. Each stop has words, a place, or both.
#pragma once

#include "questions/located.h"
#include "questions/search/lexicon.h"

// A set of an itinerary's words has a bit for each.
typedef uint64_t WordBits;

enum { MOST_STOPS = 64, MOST_SOUGHT_WORDS = 64 };

typedef struct Stop {
    WordBits words;
    uint32_t place; // among the itinerary's places, or NO_NUMBER

    // itinerary_weigh sets these.
    double weight; // the sum of its words' idf
    Vector3 unit;
} Stop;

// Zeroed, it is empty.
typedef struct Itinerary {
    size_t stop_count;
    Stop stops[MOST_STOPS];
    bool has_a_bare_place; // some stop has no words
    Places places;
    StringList words; // plain words, each once
    HashIndex word_index;

    // itinerary_weigh sets these.
    uint32_t in_lexicon[MOST_SOUGHT_WORDS]; // each word's number there, or NO_NUMBER
    double idf[MOST_SOUGHT_WORDS];
    WordBits *words_of_place; // of the set; NULL if no place has any of the words
} Itinerary;

// Reads stops such as "cafe @48.2,16.37". `near` is the place of those that have none, and may be NULL.
Status itinerary_read(Itinerary *itinerary, const char *const *stops, size_t count, const char *near,
                      Error *error);

// Looks the words up. The lexicon is that of the set, or is empty if the set has no words.
Status itinerary_weigh(Itinerary *itinerary, const Lexicon *lexicon, const TrackSet *set,
                       const LineKernels *kernels, Error *error);

// The sum of the idf of some of the words.
static inline double weight_of(const Itinerary *itinerary, WordBits words) {
    double weight = 0;
    for (; words != 0; words &= words - 1)
        weight += itinerary->idf[__builtin_ctzll(words)];
    return weight;
}

// The share of a stop's words that a place of the set has.
static inline double coverage_at(const Itinerary *itinerary, const Stop *stop, uint32_t place) {
    const WordBits shared = itinerary->words_of_place ? itinerary->words_of_place[place] & stop->words : 0;
    return shared == stop->words ? 1 : shared == 0 ? 0 : weight_of(itinerary, shared) / stop->weight;
}

void itinerary_free(Itinerary *itinerary);
