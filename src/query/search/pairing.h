// The work of a search, in pairs of points, and its division into shards.
#pragma once

#include "base/tracks.h"
#include "query/device/job.h"

typedef struct Pairing {
    const TrackSet *query_set;
    U32s *queries;
    const TrackSet *set;
    const U32s *tracks; // ascending
    uint64_t track_points;
    Partners partners;
} Pairing;

typedef struct PairingTotals {
    uint64_t query_points, point_pairs;
} PairingTotals;

PairingTotals pairing_totals(const Pairing *pairing);

// Leaves one of `count` shards of the queries, which are equal give or take a few queries, and the same on
// every machine. A shard is a range of them, or in a self-join two. Returns the number in the first.
size_t pairing_keep_shard(Pairing *pairing, uint32_t shard, uint32_t count);
