#include "query/strategy/device_choice.h"

#include "base/array.h"

// docs/performance.md has the measurements.
#define GPU_START_NS 3e8
#define GPU_CALL_NS 1e6

bool gpu_looks_faster(const Packed *packed, Params params, Pruning pruning, Demand demand, Devices devices) {
    double cpu_ns = 0;
    for (size_t i = 0; i < packed->blocks.count; i++) {
        const Block *block = &packed->blocks.items[i];
        const Situation situation = situation_of(devices.cpu_can, params, pruning, NULL, block);
        const Estimate estimate = {devices.cpu_costs,           devices.cpu_threads, block,
                                   choose_strategy(&situation), demand.queries,      demand.query_points};
        const double pruned_ns = pruning == PRUNE_NEVER ? INFINITY : pruning_ns(&estimate, 0);
        cpu_ns += demand.refines_all ? tighten_share_ns(&estimate, 1) : fmin(scan_ns(&estimate), pruned_ns);
    }
    const double share_met = demand.partner_points / (double)MAX(packed->point_count, 1);
    return cpu_ns * share_met * scores_per_pair(params) >
           (devices.gpu_is_loaded ? GPU_CALL_NS : GPU_START_NS);
}
