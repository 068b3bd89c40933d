// Chooses tracks by place, time and words.
#pragma once

#include "base/pool.h"
#include "base/tracks.h"

static inline bool filter_needs_times(const trajdb_filter *filter) {
    return filter->has_since || filter->has_until;
}

static inline bool filter_needs_summaries(const trajdb_filter *filter) {
    return filter->has_box || filter->has_crossed_box || filter_needs_times(filter);
}

static inline bool filter_needs_points(const trajdb_filter *filter) {
    return filter->has_box || filter->has_crossed_box || filter->keyword_count > 0;
}

// See api/filter.h.
static inline bool filter_needs_ids(const trajdb_filter *filter) {
    return filter->where || filter->among || filter->exclude_count > 0;
}

static inline bool filter_is_set(const trajdb_filter *filter) {
    return filter_needs_ids(filter) || filter_needs_points(filter) || filter_needs_times(filter);
}

Status filter_check(const trajdb_filter *filter, Error *error);

// These two, in this order, drop from `tracks` those that do not pass a checked filter. The first decides on
// the period, and drops the tracks that stay clear of a box; a set without summaries needs its times. The
// second needs the points of the tracks that are left, and for keywords their terms.
void filter_by_summaries(const trajdb_filter *filter, const TrackSet *set, U32s *tracks);
Status filter_by_points(const trajdb_filter *filter, const TrackSet *set, U32s *tracks, Pool *pool,
                        Error *error);
