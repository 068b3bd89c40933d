// Exact top-k and threshold search over packed blocks, on any back end.
#pragma once

#include "query/search/request.h"
#include "query/search/work_report.h"

// Answers the queries in order, and adds the work to the report. The back end must have loaded the blocks of
// `packed`.
Status topk_run(Packed *packed, Backend *backend, const TopkRequest *request, WorkReport *report,
                Error *error);
