// Reads the files of one command into one track set.
#pragma once

#include "base/monitor.h"
#include "base/tracks.h"

// Fills the empty `set`, sorted, and counts skipped rows in `report`. The caller frees the set.
Status ingest_files(const char *const *paths, size_t path_count, const trajdb_ingest_options *options,
                    Monitor *monitor, TrackSet *set, trajdb_ingest_report *report, Error *error);
