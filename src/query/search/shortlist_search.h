// Searches for the matches of every stored track by shortlists (query/device/all_pairs.h). The keys of a
// shortlist are refined, best first. A query is finished if its floor then reaches its ceiling, as nearly
// every query's does. The other queries are searched again by batches.
#pragma once

#include "query/search/corpus.h"
#include "query/search/request.h"
#include "query/search/work_report.h"

typedef Status (*SearchRunner)(Corpus *corpus, Backend *backend, const TopkRequest *request,
                               WorkReport *report, Error *error);

// Does what topk_run does. `by_batches` searches for the queries that are not finished.
Status shortlist_search_run(Corpus *corpus, Backend *backend, const TopkRequest *request,
                            const AllPairs *plan, SearchRunner by_batches, WorkReport *report, Error *error);
