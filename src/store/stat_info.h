// The table stat_info: a copy, for people with plain SQL, of what each track's profile says.
#pragma once

#include "store/connection.h"

// Adds or replaces the rows of the chosen tracks.
Status stat_info_write(Store *store, const TrackSet *set, const U32s *chosen, Error *error);

Status stat_info_delete(Store *store, const StringList *ids, Error *error);

typedef enum RowVerdict { ROW_MISSING, ROW_RIGHT, ROW_WRONG } RowVerdict;

// Compares the table with a sorted set: a RowVerdict for each track, and the ids of the other rows. After
// TRAJDB_BAD_DATABASE they tell of the rows that could be read.
Status stat_info_compare(Store *store, const TrackSet *set, U32s *verdicts, StringList *other_ids,
                         Error *error);
