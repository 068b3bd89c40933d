// Chooses tracks by place, time and words.
#pragma once

#include "base/tracks.h"

static inline bool filter_needs_times(const trajdb_filter *filter) {
    return filter->has_since || filter->has_until;
}

static inline bool filter_is_set(const trajdb_filter *filter) {
    return filter->has_box || filter_needs_times(filter) || filter->keyword_count > 0;
}

Status filter_check(const trajdb_filter *filter, Error *error);

// Drops from `tracks` those that do not pass a checked filter. The set must have what the filter needs.
Status filter_tracks(const trajdb_filter *filter, const TrackSet *set, U32s *tracks, Error *error);
