// Decides whether a search goes by shortlists (query/device/all_pairs.h), and cuts the blocks into cohorts
// that fit the back end's memory.
#pragma once

#include "query/search/corpus.h"
#include "query/search/request.h"

// Zeroed, it has no crossings.
typedef struct CohortPlanning {
    AllPairs plan;
    ARRAY(Cohort) cohorts;
    ARRAY(Crossing) crossings;
} CohortPlanning;

// Leaves the plan with no crossings unless the queries are all the partners, and shortlists look quicker than
// a search by batches. The caller frees the planning, after a failure too.
Status cohorts_plan(CohortPlanning *planning, const Corpus *corpus, const Backend *backend,
                    const TopkRequest *request, Error *error);

void cohorts_free(CohortPlanning *planning);
