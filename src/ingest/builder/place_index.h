// Finds the places that a set already has. Each one's position and label are copied side by side, so that a
// lookup is two reads from memory and not six.
#pragma once

#include "base/tracks.h"
#include "ingest/builder/point.h"

// A zeroed index is empty and valid.
typedef struct PlaceIndex {
    HashIndex index; // of offsets into `records`
    U64s records;
    size_t found;      // since the index last filled up
    bool is_fruitless; // it has had to start afresh, since places hardly repeat
} PlaceIndex;

typedef struct Foresight {
    HashProbe probe;
    uint32_t place; // NO_NUMBER if it is yet to be found
} Foresight;

enum { FORESEEN_POINTS = 128 };

// Finding a place is no use unless one point in so many finds its place.
enum { PLACES_RARELY_REPEAT = 32 };

// Looks up to FORESEEN_POINTS points up at once, so that their reads overlap. It may miss a place that is
// there.
void place_index_foresee(const PlaceIndex *index, const TrackSet *set, const Point *points, size_t count,
                         Foresight *seen);

// NO_NUMBER if there is none.
uint32_t place_index_find(const PlaceIndex *index, const TrackSet *set, const Point *point, HashProbe probe);

Status place_index_add(PlaceIndex *index, const Point *point, HashProbe probe, size_t place, Error *error);

void place_index_clear(PlaceIndex *index);

void place_index_free(PlaceIndex *index);
