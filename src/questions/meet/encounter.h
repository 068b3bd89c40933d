// Works out when two pieces are near each other.
#pragma once

#include "questions/located.h"
#include "questions/meet/rules.h"

// The points of a piece.
typedef struct Movement {
    Units units;
    const int64_t *times_us;
    size_t count;
} Movement;

// The meetings of one query, as they grow from one pair of pieces to the next.
typedef struct Encounters {
    const MeetRules *rules;
    double radius, tolerance; // chords
    Meetings *meetings;
    double closest; // the chord at the closest approach of the last meeting
} Encounters;

// `meetings` must be empty.
Encounters encounters_start(const MeetRules *rules, Meetings *meetings);

// The pairs of pieces must come track by track, and within a track in the order of time.
Status encounters_add(Encounters *encounters, Movement query, uint32_t track, Movement other, Error *error);

// Drops the meetings that are too short, and leaves the others in the order of their tracks and starts.
void encounters_finish(Encounters *encounters);
