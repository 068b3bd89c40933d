// Queries that come from files or a table, and are not stored.
#pragma once

#include "api/query_call.h"

// Zeroed, it is empty.
typedef struct Outside {
    TrackSet set;
    IngestedAttributes attributes; // `kept` has those that `keep`, `same` and `different` name
    Packer packer;
} Outside;

static inline bool are_from_outside(const trajdb_queries *queries) {
    return queries->table || queries->content || queries->path_count > 0;
}

// It warns of points that will play no part.
Status outside_read(Outside *outside, QueryCall *call, const trajdb_queries *queries, Error *error);

// After the call's database has been refreshed. It warns of queries whose words can match nothing there.
Status outside_open_packer(Outside *outside, const QueryCall *call, Error *error);

void outside_free(Outside *outside);
