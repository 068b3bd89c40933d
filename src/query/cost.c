#include "query/cost.h"

// What a bound through tables costs, against a scan; and a pair of runs, against a pair of points.
#define TABLE_BOUND_SHARE 0.2
#define RUN_PAIR_COST 1.5
// The most that pruning may add to a scan.
#define HARMLESS_SHARE 0.3
// The pairs that pruning usually leaves.
#define SURVIVING_SHARE 0.01

// Padding adds half a lane to a trajectory on average, and makes it no less than one.
static double padded(double count, double slots) {
    return fmax(slots + count * (LANE_SLOTS - 1) / 2, count * LANE_SLOTS);
}

double scan_ns(const Estimate *estimate) {
    const Costs *costs = estimate->costs;
    const Block *block = estimate->block;
    const double for_a_slot = estimate->through_tables ? block->place_count * costs->table_cell +
                                                             block->slot_count * costs->table_pair
                                                       : block->slot_count * costs->place_pair;
    return padded(estimate->queries, estimate->query_points) * for_a_slot / estimate->threads;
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

static double bound_ns(const Estimate *estimate) {
    const double run_pairs =
        padded(estimate->queries, estimate->query_points / RUN_POINTS) * estimate->block->runs.slot_count;
    return estimate->costs->pruning_round +
           (estimate->through_tables
                ? TABLE_BOUND_SHARE * scan_ns(estimate)
                : RUN_PAIR_COST * run_pairs * estimate->costs->place_pair / estimate->threads);
}

bool pruning_is_cheap(const Estimate *estimate, size_t seeds) {
    const double seeding_ns = score_share_ns(estimate, (double)seeds / estimate->block->stat.count);
    return bound_ns(estimate) + seeding_ns < HARMLESS_SHARE * scan_ns(estimate);
}

double search_ns(const Estimate *estimate, bool may_prune) {
    return may_prune && pruning_is_cheap(estimate, 0)
               ? bound_ns(estimate) + score_share_ns(estimate, SURVIVING_SHARE)
               : scan_ns(estimate);
}
