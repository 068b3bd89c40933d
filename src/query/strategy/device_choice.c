#include "query/strategy/device_choice.h"

// docs/performance.md has the measurements.
#define GPU_START_NS 3e8
#define GPU_CALL_NS 1e6

bool gpu_looks_faster(Bulk partners, Params params, Pruning pruning, Demand demand, Hardware hardware) {
    const bool repeats_places = bulk_repeats_places(partners);
    const Situation situation =
        rough_situation(hardware.cpu_can, params, pruning, demand.has_words, repeats_places);
    const Estimate estimate = {hardware.cpu_costs,          hardware.cpu_threads, partners,
                               choose_strategy(&situation), demand.queries,       demand.query_points};
    double cpu_ns = demand.refines_all ? tighten_share_ns(&estimate, 1) : scan_ns(&estimate);
    if (!demand.refines_all && pruning != PRUNE_NEVER) {
        // Tracks that repeat their places are mostly scattered check-ins, which boxes say little about.
        const bool index_helps = index_applies(params, demand.has_words) && !repeats_places;
        cpu_ns =
            fmin(cpu_ns, index_helps ? index_search_ns(&estimate, demand.matches) : pruning_ns(&estimate, 0));
    }
    const double share_met = demand.partner_points / fmax(partners.points, 1);
    return cpu_ns * share_met * scores_per_pair(params) >
           (hardware.gpu_is_started ? GPU_CALL_NS : GPU_START_NS);
}
