// The queries of a call: stored tracks, tracks from outside, or the tracks of another database. Each way of
// finding them also refreshes the call's database, and restricts it to the tracks that pass the filter.
#pragma once

#include "api/kin.h"
#include "api/outside_queries.h"
#include "query/search/pairing.h"

// Zeroed, it is empty.
typedef struct QuerySide {
    const TrackSet *set;
    const Attributes *attributes; // with a row for each track of the set
    U32s tracks;                  // of the set; a stored query has yet to be loaded
    Partners partners;
    Outside outside; // of another database, only the packer is used
    Kin kin;
} QuerySide;

// The queries are those that `queries` names. It has been read with sized_read.
Status query_side_of_queries(QuerySide *side, QueryCall *call, const trajdb_queries *queries, Error *error);

// The queries are the tracks of `with` that pass the filter, or if that is NULL the first of each pair.
Status query_side_of_pairs(QuerySide *side, QueryCall *call, trajdb *with, Error *error);

// The queries are those that the caller has put in `outside.set`.
Status query_side_of_own_set(QuerySide *side, QueryCall *call, Error *error);

static inline bool query_side_is_stored(const QuerySide *side, const QueryCall *call) {
    return side->set == &call->db->engine.image.set;
}

Pairing query_side_pairing(QuerySide *side, const QueryCall *call);

void query_side_free(QuerySide *side);
