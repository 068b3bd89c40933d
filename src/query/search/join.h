// Pairs of tracks that score well: a search from each track of one side, with the results put in a join's
// order.
#pragma once

#include "query/search/topk.h"

// With `request->k` of UINT64_MAX, the sink gets each query's matches in id order. Otherwise it gets the k
// best pairs of all, best first and then in id order, one a call.
Status join_run(Packed *packed, Backend *backend, const TopkRequest *request, uint64_t *pairs_scored,
                Error *error);
