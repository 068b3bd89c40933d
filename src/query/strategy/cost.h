// Estimates of time in nanoseconds, by which a search decides whether to prune and the library picks a
// device.
#pragma once

#include "query/strategy/strategy.h"

// Roughly what a device's steps take. On the CPU the times are for one thread. bench/costs.c measures them.
typedef struct Costs {
    // Of SCAN_BY_LEVELS.
    double level_fill_ns;     // to work out the level of one slot of a query and one place
    double level_lookup_ns;   // to look up the level of one slot of a query and one slot of a member
    double level_setup_slots; // the work that each scan does once takes as long as so many slots of a query

    // Of SCAN_BY_PLACE.
    double chord_ns;          // for one slot of a query and one slot of a member
    double place_setup_slots; // as level_setup_slots

    // Of tightening.
    double tighten_pair_ns;       // for two trajectories, besides their points
    double tighten_with_words_ns; // for two points
    double tighten_by_place_ns;   // for two points

    double round_ns; // to select and refine, however few the pairs are
} Costs;

// The size of a block, or of all the tracks that a search may match.
typedef struct Bulk {
    double tracks, points, slots, places;
} Bulk;

static inline Bulk bulk_of(const Block *block) {
    const Bulk bulk = {(double)block->stat.count, (double)block->point_count, (double)block->slot_count,
                       (double)block->place_count};
    return bulk;
}

static inline bool bulk_repeats_places(Bulk bulk) {
    return bulk.slots / REPEATS_FOR_TABLES >= bulk.places;
}

// The work of a batch of queries against some tracks, on one device.
typedef struct Estimate {
    const Costs *costs;
    double threads; // that share the work; 1 for a GPU
    Bulk members;
    Strategy strategy;
    double queries, query_points;
} Estimate;

#ifndef __cplusplus
// The time that a batch takes however few its queries are.
double batch_ns(const Estimate *estimate);

// The time to scan every pair.
double scan_ns(const Estimate *estimate);

// The time to tighten so many pairs of trajectories, which have so many pairs of points in all.
double tighten_ns(const Estimate *estimate, double pairs, double point_pairs);

// The time to tighten that share of all pairs.
double tighten_share_ns(const Estimate *estimate, double share);

// The time to bound every pair coarsely and to refine so many seeds for each query.
double trying_ns(const Estimate *estimate, size_t seeds);

// The time of trying_ns, and then to tighten as many pairs as usually survive.
double pruning_ns(const Estimate *estimate, size_t seeds);

// The time to make the nearest table of some members with so many slots, over so many places. The members'
// block has `rows` places.
double tabulating_ns(const Estimate *estimate, double rows, double slots, double places);

// The time to read so many entries of nearest tables.
double crossing_ns(const Estimate *estimate, double entries);

// The time of one of the host's threads to work out so many grades from the index, and to list so many pairs.
double walking_ns(double grades);
double listing_ns(double pairs);

// The time that a search by the index usually takes for k matches of each query.
double index_search_ns(const Estimate *estimate, double k);
#endif
