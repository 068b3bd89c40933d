// Finds the stretch of a track that gave it its score under a measure that matches a part.
#pragma once

#include "base/pool.h"
#include "base/tracks.h"
#include "query/arithmetic/rank.h"

// The indexes of its first and its last point.
typedef struct Stretch {
    uint32_t from, to;
} Stretch;

typedef struct StretchRequest {
    const Measure *measure;
    const TrackSet *query_set, *set;
    uint32_t query;
    const Match *matches;
    size_t count;
} StretchRequest;

// Fills a stretch for each match. Of the stretches whose distance prints as the match's score, it takes the
// stretch that ends first, and then the shortest.
Status stretches_find(const StretchRequest *request, Pool *pool, Stretch *stretches, Error *error);
