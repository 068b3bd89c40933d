// Pairs of tracks that score well: a search from each track of one side, with the results put in a join's
// order.
#pragma once

#include "query/search/topk.h"

// Runs the search as topk_run does. If `request->k` is UINT64_MAX, the sink gets each query's matches in id
// order. Otherwise it gets the k best pairs of all, one pair in each call, best first and then in id order.
Status join_run(Corpus *corpus, Backend *backend, const TopkRequest *request, WorkReport *report,
                Error *error);
