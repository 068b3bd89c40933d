// The table stat_info: a copy, for people with plain SQL, of what each track's profile says.
#pragma once

#include "store/connection.h"

// Adds or replaces the rows of the chosen tracks, or of all if `chosen` is NULL. They must have been
// surveyed. A row that is replaced moves to the end of the table, unless it is to stay `in_place`.
Status stat_info_write(Store *store, const TrackSet *set, const U32s *chosen, bool in_place, Error *error);

// Sets `*points` to what the row of this id says, or to 0 if there is no such row.
Status stat_info_points(Store *store, Text id, int64_t *points, Error *error);

Status stat_info_delete(Store *store, const StringList *ids, Error *error);

typedef enum RowVerdict { ROW_MISSING, ROW_RIGHT, ROW_WRONG } RowVerdict;

// A row in few bytes. Its length is kept apart from the hash of the other fields, since it may be slightly
// off.
typedef struct RowPrint {
    uint64_t hash;
    double length_m;
} RowPrint;

typedef ARRAY(RowPrint) RowPrints;

// Appends the print of the row that each of the surveyed tracks should have.
Status stat_info_print(const TrackSet *set, RowPrints *prints, Error *error);

// Compares the table of a format version with sorted ids and their prints. It gives a RowVerdict for each id,
// and the ids of the other rows. After TRAJDB_BAD_DATABASE they tell of the rows that could be read.
Status stat_info_compare(Store *store, unsigned version, const StringList *ids, const RowPrints *prints,
                         U32s *verdicts, StringList *other_ids, Error *error);
