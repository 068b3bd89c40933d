// What counts as a meeting, and what is known of one. docs/questions.md has the definition.
#pragma once

#include "base/array.h"
#include "base/calendar.h"
#include "base/geodesy.h"

typedef struct MeetRules {
    double within_m;
    // A track has no position on a step that lasts longer or is slower.
    int64_t max_gap_us;
    double min_speed_m_per_s;
    int64_t for_us; // the shortest meeting to keep

    // With a lag, only recorded points meet, and the three rules before it play no part.
    bool has_lag;
    int64_t lag_us;
} MeetRules;

// Of one query with a track.
typedef struct Meeting {
    uint32_t track;
    TimeSpan span;
    int64_t closest_us;
    Vector3 of_query, of_track; // their positions at the closest approach
} Meeting;

typedef ARRAY(Meeting) Meetings;
