// Finds by the index the tracks whose lines may come near to some boxes. A summary's boxes hold only points,
// so a line is taken to lie anywhere in the convex hull of two neighbouring boxes, arcs included.
#pragma once

#include "query/index/tree.h"

enum { MOST_TARGETS = 8 };

typedef struct Vicinity {
    Box targets[MOST_TARGETS]; // a line must come within `chord` of each of them
    size_t target_count;
    double chord;
    TimeSpan period; // that the track's own span must overlap, unless it is no_time_span()
} Vicinity;

// Some consecutive points of a track.
typedef struct PointRange {
    uint32_t first, end;
} PointRange;

// Outside these points, the track's line comes near to no target. The range is empty if the line cannot come
// near to all of them.
PointRange points_in_vicinity(const Summary *summary, const Vicinity *vicinity);

// One of several shares of the index, which together are the whole, so that threads can look side by side.
typedef struct IndexShare {
    unsigned number, count;
} IndexShare;

// Adds the tracks in any order. `summary_track` is the track of each summary, or NO_NUMBER if it is masked.
Status index_find_in_vicinity(const Index *index, IndexShare share, const TrackSet *set,
                              const uint32_t *summary_track, const Vicinity *vicinity, U32s *tracks,
                              Error *error);
