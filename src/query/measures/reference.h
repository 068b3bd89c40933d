// What the measures' plain definitions are built from. The back ends are tested against those definitions,
// so this shares no arithmetic with them or with packing: it works from latitudes and longitudes, in float64,
// with the C library's trigonometry.
#pragma once

#include "base/tracks.h"
#include "query/measures/measure.h"

struct Reference {
    const TrackSet *set;
    F64s term_weight;      // of each term of the set, normalised
    F64s sin_lat, cos_lat; // of each place
};

// The points of a trajectory in order, each as the number of its place in the set.
struct Sequence {
    const uint32_t *places;
    uint32_t point_count;
};

// Prepares a zeroed reference for the set. The caller frees it, after a failure too.
Status reference_open(Reference *reference, const TrackSet *set, bool use_idf, Error *error);

void reference_free(Reference *reference);

// Scores the tracks with the numbers a and b by the plain definition of the measure. The query is a.
Status reference_score(const Reference *reference, Params params, size_t a, size_t b, double *score,
                       Error *error);

// The great-circle distance between two places of the set, and the dot product of their word vectors.
double reference_metres(const Reference *reference, uint32_t p, uint32_t q);
double reference_dot(const Reference *reference, uint32_t p, uint32_t q);

// What a textbook's recurrence knows when it works out one cell.
typedef struct PlainCell {
    double metres; // between the cell's two points
    bool matches;  // they are within eps
    double diagonal, above, left;
} PlainCell;

typedef struct PlainRule {
    double (*next)(PlainCell cell);
    double border_step; // both borders start at 0, and grow by this for each point
} PlainRule;

// Fills a table with a row for each point of `rows` and a column for each point of `columns`.
Status reference_align(const Reference *reference, Params params, Sequence rows, Sequence columns,
                       PlainRule rule, double *last_cell, Error *error);

// The same, but a path may start and end in any column.
Status reference_align_to_part(const Reference *reference, Params params, Sequence rows, Sequence columns,
                               PlainRule rule, double *least_cell, Error *error);
