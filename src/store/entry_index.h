// Finds the words, labels and places of a set by their content.
#pragma once

#include "base/tracks.h"

static inline HashProbe text_probe(Text text) {
    return hash_probe(text.bytes, text.length);
}

static inline HashProbe place_probe(double lat, double lon, uint32_t label) {
    const double key[] = {lat, lon, label};
    return hash_probe(key, sizeof key);
}

// Both give NO_NUMBER for what is not there.

static inline uint32_t find_text(const StringList *list, const HashIndex *index, HashProbe probe, Text text) {
    uint32_t number = hash_index_next(index, &probe);
    while (number != NO_NUMBER && !text_equal(strings_at(list, number), text))
        number = hash_index_next(index, &probe);
    return number;
}

static inline uint32_t find_place(const Places *places, const HashIndex *index, HashProbe probe, double lat,
                                  double lon, uint32_t label) {
    uint32_t number = hash_index_next(index, &probe);
    while (number != NO_NUMBER && !(places->lat.items[number] == lat && places->lon.items[number] == lon &&
                                    places->label.items[number] == label))
        number = hash_index_next(index, &probe);
    return number;
}
