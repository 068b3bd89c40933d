// Exact top-k and threshold search on any back end.
#pragma once

#include "query/search/corpus.h"
#include "query/search/request.h"
#include "query/search/work_report.h"

// Answers the queries in order, and adds the work to the report. The back end must have loaded the blocks
// that the corpus has so far, and the points of the queries must be loaded.
Status topk_run(Corpus *corpus, Backend *backend, const TopkRequest *request, WorkReport *report,
                Error *error);
