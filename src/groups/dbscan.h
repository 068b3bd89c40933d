// DBSCAN (Ester, Kriegel, Sander and Xu, 1996) on the stream of a self-join. A track is a core if it has
// min_size tracks within the threshold, itself included. The memory grows with the tracks, not with the
// pairs.
#pragma once

#include "groups/forest.h"
#include "query/arithmetic/rank.h"

// The caller sets `min_size`, and zeroes the rest.
typedef struct Dbscan {
    uint64_t min_size;
    U32s nearby; // for each track, the tracks found within the threshold so far
    Forest cores;
    // The pairs of which an end was no core when they came. A track has fewer than min_size such pairs.
    ARRAY(struct WaitingPair {
        uint32_t track;
        Match match;
    }) waiting;
} Dbscan;

Status dbscan_open(Dbscan *dbscan, size_t track_count, Error *error);

// Takes pairs within the threshold. Each pair must come once.
Status dbscan_add(Dbscan *dbscan, uint32_t track, const Match *matches, size_t count, Error *error);

// Gives marks as hdbscan does. A track that is no core goes with its nearest core, if it has any.
Status dbscan_finish(Dbscan *dbscan, U32s *marks, Error *error);

void dbscan_free(Dbscan *dbscan);
