#include "query/strategy/cost.h"

// What a bound by groups costs against a scan by levels.
#define GROUP_BOUND_SHARE 0.22
// What a coarse level costs against a fine one: to work out, to look up, and to look up past the caches.
#define COARSE_FILL_SHARE 0.35
#define COARSE_LOOKUP_SHARE 0.5
#define UNCACHED_LOOKUP_SHARE 1.0
// What a cell of a distance's table costs against a pair of points by place: in a scan, and in float64.
#define SCANNED_CELL_COST 1.5
#define REFINED_CELL_COST 3.0
// The pairs that a sharpened bound usually leaves, besides the seeds.
#define SURVIVING_SHARE 1e-4
// On the host, for a grade by an outline, and for a pair on its way to the back end.
#define GRADE_NS 25
#define LISTED_PAIR_NS 20
// A search by the index works out about so many grades for each match, and as much as so many whole pairs.
#define GRADES_PER_MATCH 500
#define PAIRS_PER_MATCH 2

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
    const Bulk *members = &estimate->members;
    return (is_by_levels(estimate)
                ? members->places * costs->level_fill_ns + members->slots * costs->level_lookup_ns
                : members->slots * costs->chord_ns * (is_by_cells(estimate) ? SCANNED_CELL_COST : 1)) /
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
    const double pairs = is_by_levels(estimate) ? 0 : estimate->queries * estimate->members.tracks;
    return batch_ns(estimate) + setup_slots * slot_ns(estimate) + slots_ns(estimate) +
           tighten_ns(estimate, pairs, 0);
}

double tighten_ns(const Estimate *estimate, double pairs, double point_pairs) {
    const Costs *costs = estimate->costs;
    const double by_place = costs->tighten_by_place_ns * (is_by_cells(estimate) ? REFINED_CELL_COST : 1);
    const double point_pair = estimate->strategy.with_words ? costs->tighten_with_words_ns : by_place;
    return (pairs * costs->tighten_pair_ns + point_pairs * point_pair) / estimate->threads;
}

double tighten_share_ns(const Estimate *estimate, double share) {
    return share * tighten_ns(estimate, estimate->queries * estimate->members.tracks,
                              estimate->query_points * estimate->members.points);
}

double trying_ns(const Estimate *estimate, size_t seeds) {
    const double round_ns = estimate->costs->round_ns;
    return round_ns + GROUP_BOUND_SHARE * (batch_ns(estimate) - round_ns + slots_ns(estimate)) +
           tighten_share_ns(estimate, (double)seeds / estimate->members.tracks);
}

double pruning_ns(const Estimate *estimate, size_t seeds) {
    return trying_ns(estimate, seeds) + tighten_share_ns(estimate, SURVIVING_SHARE);
}

double tabulating_ns(const Estimate *estimate, double rows, double slots, double places) {
    const Costs *costs = estimate->costs;
    return places *
           (rows * costs->level_fill_ns * COARSE_FILL_SHARE +
            slots * costs->level_lookup_ns * COARSE_LOOKUP_SHARE) /
           estimate->threads;
}

double crossing_ns(const Estimate *estimate, double entries) {
    return entries * estimate->costs->level_lookup_ns * UNCACHED_LOOKUP_SHARE / estimate->threads;
}

double walking_ns(double grades) {
    return grades * GRADE_NS;
}

double listing_ns(double pairs) {
    return pairs * LISTED_PAIR_NS;
}

double index_search_ns(const Estimate *estimate, double k) {
    return walking_ns(estimate->queries * k * GRADES_PER_MATCH) / estimate->threads +
           tighten_share_ns(estimate, fmin(k * PAIRS_PER_MATCH / estimate->members.tracks, 1));
}
