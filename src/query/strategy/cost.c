#include "query/strategy/cost.h"

// What a bound by groups costs against a scan by levels, and a pair of runs against a pair of points.
#define GROUP_BOUND_SHARE 0.22
#define RUN_PAIR_COST 1.5
// What a cell of a distance's table costs against a pair of points by place: in a scan, and in float64.
#define SCANNED_CELL_COST 1.5
#define REFINED_CELL_COST 3.0
// The pairs that pruning usually leaves.
#define SURVIVING_SHARE 0.01

// Padding adds half a bundle to a trajectory on average, and makes it no less than one.
static double padded(double count, double slots) {
    return fmax(slots + count * (BUNDLE_SLOTS - 1) / 2, count * BUNDLE_SLOTS);
}

static bool is_by_levels(const Estimate *estimate) {
    return estimate->strategy.scan == SCAN_BY_LEVELS;
}

static bool is_by_cells(const Estimate *estimate) {
    return estimate->strategy.scan == SCAN_BY_CELLS;
}

// Scanning one slot of a query.
static double slot_ns(const Estimate *estimate) {
    const Costs *costs = estimate->costs;
    const Block *block = estimate->block;
    return (is_by_levels(estimate)
                ? block->place_count * costs->level_fill_ns + block->slot_count * costs->level_lookup_ns
                : block->slot_count * costs->chord_ns * (is_by_cells(estimate) ? SCANNED_CELL_COST : 1)) /
           estimate->threads;
}

static double slots_ns(const Estimate *estimate) {
    return padded(estimate->queries, estimate->query_points) * slot_ns(estimate);
}

double batch_ns(const Estimate *estimate) {
    return estimate->costs->round_ns +
           (is_by_levels(estimate) ? estimate->costs->level_setup_slots * slot_ns(estimate) : 0);
}

double scan_ns(const Estimate *estimate) {
    const double setup_slots = is_by_levels(estimate) ? 0 : estimate->costs->place_setup_slots;
    return batch_ns(estimate) + setup_slots * slot_ns(estimate) + slots_ns(estimate);
}

double tighten_ns(const Estimate *estimate, double pairs, double point_pairs) {
    const Costs *costs = estimate->costs;
    const double share = point_pairs >= pairs * LONG_PAIR ? estimate->strategy.long_pair_cost : 1;
    const double by_place = costs->tighten_by_place_ns * (is_by_cells(estimate) ? REFINED_CELL_COST : share);
    const double point_pair = estimate->strategy.with_words ? costs->tighten_with_words_ns : by_place;
    return (pairs * costs->tighten_pair_ns + point_pairs * point_pair) / estimate->threads;
}

double tighten_share_ns(const Estimate *estimate, double share) {
    return share * tighten_ns(estimate, estimate->queries * estimate->block->stat.count,
                              estimate->query_points * estimate->block->point_count);
}

double trying_ns(const Estimate *estimate, size_t seeds) {
    const double run_pairs =
        padded(estimate->queries, estimate->query_points / RUN_POINTS) * estimate->block->runs.slot_count;
    const double bound_ns = is_by_levels(estimate)
                                ? GROUP_BOUND_SHARE * slots_ns(estimate)
                                : RUN_PAIR_COST * run_pairs * estimate->costs->chord_ns / estimate->threads;
    return batch_ns(estimate) + bound_ns +
           tighten_share_ns(estimate, (double)seeds / estimate->block->stat.count);
}

double pruning_ns(const Estimate *estimate, size_t seeds) {
    return trying_ns(estimate, seeds) + estimate->costs->round_ns +
           tighten_share_ns(estimate, SURVIVING_SHARE);
}
