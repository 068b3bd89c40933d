// Two trajectories, each packed by itself. The second is stored, and the first may come from outside.
#pragma once

#include "api/outside_queries.h"

typedef struct PairCall {
    QueryCall call;
    Outside outside;
    const TrackSet *sets[2];
    uint32_t tracks[2];
    Block blocks[2];
    Direction facing; // DIRECTION_OPPOSITE if the first block has been reversed
} PairCall;

// Packs the two, with a reversed under DIRECTION_OPPOSITE. `outside` is NULL if a is stored. Follow it with
// pair_end, after a failure too.
Status pair_begin(PairCall *pair, trajdb *db, const trajdb_queries *outside, const char *a, const char *b,
                  const trajdb_query_options *options, Error *error);

// Gives the score as it is printed. Under DIRECTION_EITHER it leaves a facing the way that gave the score.
Status pair_score(PairCall *pair, double *score, Error *error);

void pair_end(PairCall *pair);
