// Reads the input of one command into one track set.
#pragma once

#include "base/monitor.h"
#include "base/tracks.h"

// The table if it has a size, and otherwise the files.
typedef struct Input {
    const char *const *paths;
    size_t path_count;
    trajdb_table table;
} Input;

// Fills the empty `set`, sorted, and counts skipped rows in `report`. The caller frees the set.
// It stays empty only for a batch to append.
Status ingest_read(const Input *input, const trajdb_ingest_options *options, Monitor *monitor, TrackSet *set,
                   trajdb_ingest_report *report, Error *error);
