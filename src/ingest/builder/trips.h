// Cuts trajectories into trips, and drops the short ones.
#pragma once

#include "base/tracks.h"

Status trips_check_options(const trajdb_ingest_options *options, Error *error);

static inline bool cuts_into_trips(const trajdb_ingest_options *options) {
    return options->split_gap_us > 0 || options->split_every;
}

// The set is as builder_order leaves it, and stays so; it may end up empty. The calendar's days begin
// `calendar_offset_us` before those of UTC.
Status trips_make(TrackSet *set, const trajdb_ingest_options *options, int64_t calendar_offset_us,
                  trajdb_ingest_report *report, Error *error);
