#include "query/cost.h"

// What a bound through tables costs, against a scan; and a pair of runs, against a pair of points.
#define TABLE_BOUND_SHARE 0.22
#define RUN_PAIR_COST 1.5
// The pairs that pruning usually leaves.
#define SURVIVING_SHARE 0.01

// Padding adds half a lane to a trajectory on average, and makes it no less than one.
static double padded(double count, double slots) {
    return fmax(slots + count * (LANE_SLOTS - 1) / 2, count * LANE_SLOTS);
}

Estimate estimate_for(const Costs *costs, unsigned threads, StsParams params, const Block *block,
                      double queries, double query_points) {
    const bool with_words = params.alpha < 1 && block->term_count > 0;
    return (Estimate){costs,   threads,     block, with_words, with_words || block_repeats_places(block),
                      queries, query_points};
}

Estimate estimate_on(const Backend *backend, StsParams params, const Block *block, double queries,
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
                : block->slot_count * costs->place_pair) /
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

double score_ns(const Estimate *estimate, double pairs, double point_pairs) {
    const Costs *costs = estimate->costs;
    const double point_pair = estimate->with_words ? costs->scored_with_words : costs->scored_by_place;
    return (pairs * costs->scored_pair + point_pairs * point_pair) / estimate->threads;
}

double score_share_ns(const Estimate *estimate, double share) {
    return share * score_ns(estimate, estimate->queries * estimate->block->stat.count,
                            estimate->query_points * estimate->block->point_count);
}

double trying_ns(const Estimate *estimate, size_t seeds) {
    const double run_pairs =
        padded(estimate->queries, estimate->query_points / RUN_POINTS) * estimate->block->runs.slot_count;
    const double bound_ns = estimate->through_tables
                                ? TABLE_BOUND_SHARE * slots_ns(estimate)
                                : RUN_PAIR_COST * run_pairs * estimate->costs->place_pair / estimate->threads;
    return batch_ns(estimate) + bound_ns +
           score_share_ns(estimate, (double)seeds / estimate->block->stat.count);
}

double pruning_ns(const Estimate *estimate, size_t seeds) {
    return trying_ns(estimate, seeds) + estimate->costs->round + score_share_ns(estimate, SURVIVING_SHARE);
}
