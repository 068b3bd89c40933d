// The work of a search, in pairs of points, and its division into shards.
#pragma once

#include "base/tracks.h"
#include "query/job.h"

typedef struct Pairing {
    const TrackSet *query_set;
    U32s *queries;
    const TrackSet *set;
    const U32s *tracks; // ascending
    Partners partners;
} Pairing;

typedef struct PairingTotals {
    uint64_t query_points, point_pairs;
    double share; // of the tracks' points, that a query's point meets on average
} PairingTotals;

PairingTotals pairing_totals(const Pairing *pairing);

// Leaves one of `count` runs of the queries. Each is within a query's work of an equal share, and they are
// the same on every machine.
void pairing_keep_shard(Pairing *pairing, uint32_t shard, uint32_t count);
