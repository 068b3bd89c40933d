// Queries that come from files or a table, and are not stored.
#pragma once

#include "api/query_call.h"

// Fills the empty `set`, which the caller frees. It warns of points and words that will play no part.
Status outside_queries_read(QueryCall *call, const trajdb_queries *queries, TrackSet *set, Error *error);

// Warns of queries whose words can match nothing in the database, which must have been refreshed.
void warn_of_lost_words(const QueryCall *call, const TrackSet *set);
