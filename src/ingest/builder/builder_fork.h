// Lets several threads build at once. Each thread fills a *fork*, which is a builder of its own, while their
// common *base* stays as it is. The forks then join the base in the order of the input, and the base ends up
// with the points that it would have had from one thread.
//
// Most points of a check-in are at a place that the base has. A fork refers to such a place, and to a known
// word, by the base's number, so only what is new is left for the join.
#pragma once

#include "ingest/builder/builder.h"

// For each of a fork's strings, its hash and its number in the base.
typedef struct Renumbering {
    U32s hashes, numbers;
} Renumbering;

// What joins one fork to its base. Zeroed, it is empty and valid, and it can be used again.
typedef struct Junction {
    const Builder *fork;
    Renumbering ids, words, labels;
    U32s places;        // the base's number for each of the fork's own places, unless it skips the index
    size_t first_place; // if it does, the base's number for the first place
    size_t first_point;
    U32s kept_rows; // the base's number for each; the caller fills it
} Junction;

// Makes an empty fork of a zeroed builder, or of an earlier fork, whose memory it keeps. `turn` counts the
// base's forks.
void builder_fork(const Builder *base, size_t turn, Builder *fork);

// Call it on the fork's thread, after the last point.
Status builder_prepare_join(const Builder *fork, Junction *junction, Error *error);

// Gives the base the ids, words, labels and places of some forks, and room for their points. No trajectory
// may pass its limit by that. The base can take more points at once.
Status builder_join(Builder *base, Junction *junctions, size_t count, Pool *pool, Error *error);

// Fills that room, which must happen before anything reads the base's points. Several threads may do it at
// once, for different forks.
void builder_copy_points(Builder *base, const Junction *junction);

void junction_free(Junction *junction);
