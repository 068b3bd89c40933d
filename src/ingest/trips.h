// Cuts trajectories into trips, and drops the short ones.
#pragma once

#include "base/tracks.h"

Status trips_check_options(const trajdb_ingest_options *options, Error *error);

// The set is as builder_order leaves it, and stays so.
Status trips_make(TrackSet *set, const trajdb_ingest_options *options, trajdb_ingest_report *report,
                  Error *error);
