// Goes through the trajectories of a trajdb_selection, a portion at a time, for list, export and delete.
#pragma once

#include "api/filter.h"

typedef struct Selection Selection;

// Takes the tracks of the portion that are listed in `passing`.
typedef Status (*PortionTaker)(Selection *selection, const TrackSet *set, Error *error);

// The caller sets the first three fields, and zeroes the rest.
struct Selection {
    trajdb *db;
    PortionTaker take;
    void *context;

    trajdb_selection given;
    trajdb_filter filter;
    AttributeNames shown;
    StringList named;

    // Where attributes are needed: the ids that may be visited, sorted, with the shown attributes of each.
    AttributeTable chosen;
    size_t hint;

    Pool *pool;
    U32s passing;
    size_t total, seen, passed;
    bool has_seen_a_time;
};

// Checks the caller's selection, which may be NULL.
Status selection_open(Selection *selection, const trajdb_selection *given, Error *error);

// The tracks have these columns, and always their ids, points and times. An unknown id fails with
// TRAJDB_NOT_FOUND, which selection_explain turns into a message.
Status selection_visit(Selection *selection, unsigned columns, Error *error);
Status selection_explain(const Selection *selection, Status status, Error *error);

// Fills a datum for each shown attribute of a track that has passed.
void selection_show(Selection *selection, Text id, trajdb_datum *datums);

void selection_free(Selection *selection);
