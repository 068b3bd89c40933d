// A piece is a few consecutive steps on which a track has a position, or with a lag a single point. Its
// extent is a box in space and time. Two tracks can meet only where the extents of their pieces come near.
#pragma once

#include "base/quad.h"
#include "questions/located.h"
#include "questions/meet/rules.h"

enum { PIECE_STEPS = 8, TIME_AXIS = 3, AXES = 4 };

// In whole units of a Grid, with the ends included.
typedef struct Extent {
    int32_t low[AXES], high[AXES];
} Extent;

static inline bool extents_overlap(const Extent *a, const Extent *b) {
    const IntQuad apart = (*(const IntQuad *)a->low > *(const IntQuad *)b->high) |
                          (*(const IntQuad *)b->low > *(const IntQuad *)a->high);
    uint64_t halves[2];
    memcpy(halves, &apart, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

// Turns positions and times into the units of an extent.
typedef struct Grid {
    int64_t first_us;
    unsigned time_shift;
    int32_t margins[AXES]; // by which a query's extent is widened, to hold everything that it can meet
} Grid;

// For tracks whose times all lie in the span.
Grid grid_for(TimeSpan span, const MeetRules *rules);

Extent extent_with_margins(Extent extent, const Grid *grid);

typedef struct Piece {
    Extent extent;
    uint32_t track;
    uint32_t first, count; // of its points
} Piece;

typedef ARRAY(Piece) Pieces;

bool has_all_times(const TrackSet *set, uint32_t track);

// Adds the pieces of a track that has all its times, in order. `points` are the track's.
Status pieces_cut(const TrackSet *set, uint32_t track, const Located *points, const MeetRules *rules,
                  const Grid *grid, Pieces *pieces, Error *error);
