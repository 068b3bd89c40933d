// Reads the input of one command into one track set.
#pragma once

#include "base/attributes.h"
#include "base/monitor.h"
#include "base/tracks.h"

// The table if it has a size, or else the content of a file if there is any, or else the files.
typedef struct Input {
    const char *const *paths;
    size_t path_count;
    trajdb_table table;
    const char *content;
    bool are_queries;             // which are not stored
    trajdb_table attribute_table; // the options' own, as of this version
    trajdb_input_hooks hooks;     // likewise
} Input;

// Fills the empty `set`, sorted, and the empty `attributes`, and counts skipped rows in `report`. The caller
// frees both. The set stays empty only for a batch to append, or if the input has nothing but attributes.
Status ingest_read(const Input *input, const trajdb_ingest_options *options, Monitor *monitor, TrackSet *set,
                   IngestedAttributes *attributes, trajdb_ingest_report *report, Error *error);
