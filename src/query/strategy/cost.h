// Estimates of time, in nanoseconds, by which a search chooses its steps and the library its device.
#pragma once

#include "query/device/backend.h"

// A batch of queries against one block, on one device.
typedef struct Estimate {
    const Costs *costs;
    double threads; // that share the work; 1 for a GPU
    const Block *block;
    bool fills_cells; // of a distance
    bool with_words, through_tables;
    double near_runs_cost; // see StsModel
    double queries, query_points;
} Estimate;

// Both take the queries to have words, and no run to be passed over.
Estimate estimate_for(const Costs *costs, unsigned threads, Params params, const Block *block, double queries,
                      double query_points);
Estimate estimate_on(const Backend *backend, Params params, const Block *block, double queries,
                     double query_points);

// What a batch costs however few its queries.
double batch_ns(const Estimate *estimate);

double scan_ns(const Estimate *estimate);
double tighten_ns(const Estimate *estimate, double pairs, double point_pairs);

// Scoring that share of all pairs.
double tighten_share_ns(const Estimate *estimate, double share);

// The coarse bound, and refining so many seeds for each query.
double trying_ns(const Estimate *estimate, size_t seeds);

// That, and scoring as much as usually survives.
double pruning_ns(const Estimate *estimate, size_t seeds);
