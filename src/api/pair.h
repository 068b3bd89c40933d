// Two stored trajectories, each packed by itself.
#pragma once

#include "api/query_call.h"

typedef struct PairCall {
    QueryCall call;
    Block blocks[2];
} PairCall;

// Follow it with pair_end, after a failure too.
Status pair_begin(PairCall *pair, trajdb *db, const char *a, const char *b,
                  const trajdb_query_options *options, Error *error);

void pair_end(PairCall *pair);
