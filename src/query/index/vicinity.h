// Finds by the index the tracks whose lines may come near to some boxes. A summary's boxes hold only points,
// so a line is taken to lie anywhere in the box round two neighbouring boxes, arcs included.
#pragma once

#include "query/index/tree.h"

enum { MOST_TARGETS = 8 };

typedef struct Vicinity {
    Box targets[MOST_TARGETS]; // a line must come within `chord` of each of them
    size_t target_count;
    double chord;
    TimeSpan period; // that the track's own span must overlap, unless it is no_time_span()
} Vicinity;

// Adds the tracks in any order. `summary_track` is the track of each summary, or NO_NUMBER if it is masked.
Status index_find_in_vicinity(const Index *index, const TrackSet *set, const uint32_t *summary_track,
                              const Vicinity *vicinity, U32s *tracks, Error *error);
