// Cuts the tracks that a command is to go through into portions that fit in memory.
#pragma once

#include "store/gather.h"

// Zeroed, it is ready to be opened.
typedef struct Roster {
    const StringList *wanted; // NULL for all tracks
    bool is_one_portion;

    // Where there are several portions: the tracks without their points, and what could not be listed.
    TrackSet set;
    Losses losses;
    uint64_t portion_points;

    size_t next;
    StringList portion;
} Roster;

// Lists the tracks with the sorted `ids`, or all if it is NULL, unless they clearly make only one portion.
Status roster_open(Roster *roster, Store *store, const Manifest *manifest, const StringList *ids,
                   Error *error);

static inline bool roster_has_next(const Roster *roster) {
    return roster->next < (roster->is_one_portion ? 1 : roster->set.tracks.count);
}

// Gives the ids of the next portion, as gather_stored takes them.
Status roster_next(Roster *roster, const StringList **ids, Error *error);

void roster_free(Roster *roster);
