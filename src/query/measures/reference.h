// The measures written plainly in float64, to test the back ends. It shares no arithmetic with them or with
// packing: it works from latitudes and longitudes, with the C library's trigonometry.
#pragma once

#include "base/tracks.h"
#include "query/measures/measure.h"

typedef struct Reference {
    const TrackSet *set;
    F64s term_weight;      // of each term of the set, normalised
    F64s sin_lat, cos_lat; // of each place
} Reference;

// The zeroed reference must be freed, after a failure too.
Status reference_open(Reference *reference, const TrackSet *set, bool use_idf, Error *error);

Status reference_score(const Reference *reference, Params params, size_t a, size_t b, double *score,
                       Error *error);

void reference_free(Reference *reference);
