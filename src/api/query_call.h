// What every kind of query does before and after its own work: options, loading, the device and the times.
#pragma once

#include "api/handle.h"

typedef struct QueryCall {
    trajdb *db;
    trajdb_query_options options;
    Workload work; // the caller fills in the amounts
    Pool *pool;
    Backend *backend;

    bool gave_a_zero; // set by the caller

    double start_ms;
    double load_ms;
    double callback_ms; // the caller adds to it
} QueryCall;

// Checks the options and brings the handle's engine up to date. Follow with query_end, after a failure too.
Status query_begin(QueryCall *call, trajdb *db, const trajdb_query_options *options, bool is_topk,
                   Error *error);

// Sets `backend`, loaded.
Status query_start_device(QueryCall *call, Error *error);

// Fills the stats, and gives the note on scores of 0.
void query_report(const QueryCall *call, uint64_t point_pairs, uint64_t point_pairs_scored,
                  trajdb_query_stats *stats);

void query_end(QueryCall *call);
