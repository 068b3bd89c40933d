// The automatic choice between the CPU and the GPU.
#pragma once

#include "pack/packed.h"
#include "query/strategy/cost.h"

// The size of a whole call.
typedef struct Demand {
    double queries, query_points;
    double partner_points; // that one point of a query meets, on average
    bool refines_all;      // as a matrix does
} Demand;

typedef struct Devices {
    const Costs *cpu_costs;
    Capabilities cpu_can;
    unsigned cpu_threads;
    bool gpu_is_loaded; // with these blocks, so that it need not be started
} Devices;

// Tells whether the CPU would take longer over the call than the GPU takes to get going. The GPU's own work
// counts as nothing, since it is a small part of the CPU's. This is a pure function.
bool gpu_looks_faster(const Packed *packed, Params params, Pruning pruning, Demand demand, Devices devices);
