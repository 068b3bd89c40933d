// What a callback is given of the trajectories that a result is about: the attributes that the call shows
// and, under with_points, the points.
#pragma once

#include "api/query_side.h"
#include "api/views.h"

// Zeroed, it is empty.
typedef struct Subjects {
    ARRAY(trajdb_datum) shown; // [subject][name in `show`]
    Views views;
} Subjects;

// Keeps the memory.
void subjects_clear(Subjects *subjects);

// Adds a track of the call's database.
Status subjects_add_stored(Subjects *subjects, const QueryCall *call, uint32_t track, Error *error);

// Adds a track of the side's set. A query from outside has only the attributes that were read with it.
Status subjects_add_query(Subjects *subjects, const QueryCall *call, const QuerySide *side, uint32_t query,
                          Error *error);

void subjects_free(Subjects *subjects);
