// Drops stray fixes, cuts tracks into trips, and drops the short trips, as the ingest options say.
#pragma once

#include "base/monitor.h"
#include "ingest/prepare/trip_rule.h"

Status trips_check_options(const trajdb_ingest_options *options, Error *error);

static inline bool cuts_into_trips(const trajdb_ingest_options *options) {
    return options->split_gap_us > 0 || options->split_every || options->stop_us > 0;
}

static inline bool resamples(const trajdb_ingest_options *options) {
    return options->resample_m > 0 || options->resample_us > 0;
}

// Whether the ingest's trips go on with stored trips. Two trips on either side of a stop must stay apart, and
// the stored trips no longer show the stop.
static inline bool continues_trips(const trajdb_ingest_options *options) {
    return options->if_stored == TRAJDB_IF_STORED_APPEND && cuts_into_trips(options) && options->stop_us == 0;
}

// If so, a short trip may yet go on with a stored trip, and is left for the store to judge.
static inline bool defers_short_trips(const trajdb_ingest_options *options) {
    return continues_trips(options) && !resamples(options);
}

// Counts the trip in the report if it is too short.
bool trips_count_if_short(const trajdb_ingest_options *options, size_t points, double length_m,
                          trajdb_ingest_report *report);

// The set is as builder_order leaves it, and stays so; it may end up empty. `true_places` is as for
// course_locate.
Status trips_make(TrackSet *set, const uint32_t *true_places, const trajdb_ingest_options *options,
                  const TripRule *rule, Monitor *monitor, trajdb_ingest_report *report, Error *error);
