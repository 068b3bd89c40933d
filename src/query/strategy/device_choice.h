// The automatic choice between the CPU and the GPU.
#pragma once

#include "query/strategy/cost.h"

// The size of a whole call.
typedef struct Demand {
    double queries, query_points;
    double partner_points; // that one point of a query meets, on average
    double matches;        // that each query is to have
    bool has_words;        // on both sides
    bool refines_all;      // as a matrix does
} Demand;

typedef struct Hardware {
    const Costs *cpu_costs;
    Capabilities cpu_can;
    unsigned cpu_threads;
    bool gpu_is_started;
} Hardware;

// Tells whether the CPU would take longer over the call than the GPU takes to get going. The GPU's own work
// counts as nothing, since it is a small part of the CPU's. This is a pure function.
bool gpu_looks_faster(Bulk partners, Params params, Pruning pruning, Demand demand, Hardware hardware);
