// Two stored trajectories, each packed by itself.
#pragma once

#include "api/query_call.h"

typedef struct PairCall {
    QueryCall call;
    Block blocks[2];
    Direction facing; // DIRECTION_OPPOSITE if the first block has been reversed
} PairCall;

// Packs the two, with a reversed under DIRECTION_OPPOSITE. Follow it with pair_end, after a failure too.
Status pair_begin(PairCall *pair, trajdb *db, const char *a, const char *b,
                  const trajdb_query_options *options, Error *error);

// Gives the score as it is printed. Under DIRECTION_EITHER it leaves a facing the way that gave the score.
Status pair_score(PairCall *pair, double *score, Error *error);

void pair_end(PairCall *pair);
