#include "query/strategy/cost.h"

// What a bound through tables costs, against a scan; and a pair of runs, against a pair of points.
#define TABLE_BOUND_SHARE 0.22
#define RUN_PAIR_COST 1.5
// What a cell of a distance's table costs against a pair of points by place: in a scan, and in float64.
#define SCANNED_CELL_COST 1.5
#define SCORED_CELL_COST 3.0
// The pairs that pruning usually leaves.
#define SURVIVING_SHARE 0.01

// Padding adds half a bundle to a trajectory on average, and makes it no less than one.
static double padded(double count, double slots) {
    return fmax(slots + count * (BUNDLE_SLOTS - 1) / 2, count * BUNDLE_SLOTS);
}

Estimate estimate_for(const Costs *costs, unsigned threads, Params params, const Block *block, double queries,
                      double query_points) {
    const bool fills_cells = is_distance(params.measure);
    const bool with_words = !fills_cells && params.alpha < 1 && block->term_count > 0;
    const bool through_tables = with_words || (!fills_cells && block_repeats_places(block));
    return (Estimate){costs,          threads, block,   fills_cells, with_words,
                      through_tables, 1,       queries, query_points};
}

Estimate estimate_on(const Backend *backend, Params params, const Block *block, double queries,
                     double query_points) {
    const unsigned threads = backend->is_gpu ? 1 : pool_threads(backend->pool);
    return estimate_for(&backend->costs, threads, params, block, queries, query_points);
}

// Scanning one slot of a query.
static double slot_ns(const Estimate *estimate) {
    const Costs *costs = estimate->costs;
    const Block *block = estimate->block;
    return (estimate->through_tables
                ? block->place_count * costs->table_cell + block->slot_count * costs->table_pair
                : block->slot_count * costs->place_pair * (estimate->fills_cells ? SCANNED_CELL_COST : 1)) /
           estimate->threads;
}

static double slots_ns(const Estimate *estimate) {
    return padded(estimate->queries, estimate->query_points) * slot_ns(estimate);
}

double batch_ns(const Estimate *estimate) {
    return estimate->costs->round +
           (estimate->through_tables ? estimate->costs->table_setup_slots * slot_ns(estimate) : 0);
}

double scan_ns(const Estimate *estimate) {
    const double setup_slots = estimate->through_tables ? 0 : estimate->costs->place_setup_slots;
    return batch_ns(estimate) + setup_slots * slot_ns(estimate) + slots_ns(estimate);
}

double tighten_ns(const Estimate *estimate, double pairs, double point_pairs) {
    const Costs *costs = estimate->costs;
    const double share = point_pairs >= pairs * LONG_PAIR ? estimate->near_runs_cost : 1;
    const double by_place = costs->tighten_by_place * (estimate->fills_cells ? SCORED_CELL_COST : share);
    const double point_pair = estimate->with_words ? costs->tighten_with_words : by_place;
    return (pairs * costs->tighten_pair + point_pairs * point_pair) / estimate->threads;
}

double tighten_share_ns(const Estimate *estimate, double share) {
    return share * tighten_ns(estimate, estimate->queries * estimate->block->stat.count,
                              estimate->query_points * estimate->block->point_count);
}

double trying_ns(const Estimate *estimate, size_t seeds) {
    const double run_pairs =
        padded(estimate->queries, estimate->query_points / RUN_POINTS) * estimate->block->runs.slot_count;
    const double bound_ns = estimate->through_tables
                                ? TABLE_BOUND_SHARE * slots_ns(estimate)
                                : RUN_PAIR_COST * run_pairs * estimate->costs->place_pair / estimate->threads;
    return batch_ns(estimate) + bound_ns +
           tighten_share_ns(estimate, (double)seeds / estimate->block->stat.count);
}

double pruning_ns(const Estimate *estimate, size_t seeds) {
    return trying_ns(estimate, seeds) + estimate->costs->round + tighten_share_ns(estimate, SURVIVING_SHARE);
}
