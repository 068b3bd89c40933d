// Estimates of time, in nanoseconds, by which a search chooses its steps and the library its device.
#pragma once

#include "query/backend.h"

// Queries against one block, on one device.
typedef struct Estimate {
    const Costs *costs;
    double threads; // that share the work; 1 for a GPU
    const Block *block;
    bool with_words, through_tables;
    double queries, query_points;
} Estimate;

double scan_ns(const Estimate *estimate);
double score_ns(const Estimate *estimate, double pairs, double point_pairs);

// Scoring that share of all pairs.
double score_share_ns(const Estimate *estimate, double share);

// Whether trying to prune costs so little that it does no harm if nothing is pruned. `seeds` is the number of
// pairs that each query has refined for the purpose.
bool pruning_is_cheap(const Estimate *estimate, size_t seeds);

// The whole search, if pruning leaves as much as it usually does.
double search_ns(const Estimate *estimate, bool may_prune);
