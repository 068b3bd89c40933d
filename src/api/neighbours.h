// One search by a measure within a call. A call may make several, with other queries, partners or parameters.
#pragma once

#include "api/query_side.h"
#include "query/search/corpus.h"
#include "query/search/request.h"

// Takes the matches of a query, which is a track of the side's set. It may reorder them.
typedef Status (*NeighbourSink)(void *context, uint32_t query, Match *matches, size_t count, Error *error);

typedef Status (*Runner)(Corpus *, Backend *, const TopkRequest *, WorkReport *report, Error *);

typedef struct NeighbourRequest {
    Runner runner; // NULL stands for topk_run
    uint64_t k;    // UINT64_MAX for all that reach the call's threshold
    NeighbourSink sink;
    void *context;
} NeighbourRequest;

// Finds the matches of the side's tracks among the partners of the call's database, with the call's
// parameters and threshold, and adds the job's size to the call's `point_pairs`. It keeps only the call's
// shard of the tracks. The sink gets each result once, even if the CPU has to take over from the GPU.
Status neighbours_find(QueryCall *call, QuerySide *side, NeighbourRequest request, Error *error);

// Makes these ascending stored tracks both the side's queries and the partners.
Status neighbours_restrict(QueryCall *call, QuerySide *side, const U32s *tracks, Error *error);
