// A job is one batch of queries against one block, with its strategy and the constants of its measure.
#pragma once

#include "query/arithmetic/distance.h"
#include "query/arithmetic/kinship.h"
#include "query/arithmetic/sts.h"
#include "query/strategy/strategy.h"

// Whose code does a scan. The fused kernel is trajdb's own, and follows the strategy. The others are the
// published designs for sts, in query/device/gpu_extras.h.
typedef enum Kernel { KERNEL_FUSED, KERNEL_PAIRWISE, KERNEL_STAGED, KERNEL_SPARSE, KERNEL_COUNT } Kernel;

static inline const char *kernel_name(Kernel kernel) {
    static const char *const NAMES[KERNEL_COUNT] = {"fused", "pairwise", "staged", "sparse"};
    return NAMES[kernel];
}

// Which stored tracks a query may match.
typedef enum Partners {
    PARTNERS_OTHERS, // all but the query, which is stored
    PARTNERS_LATER,  // those after it in id order; the queries ascend
    PARTNERS_ALL,
} Partners;

SHARED_INLINE bool are_partners(Partners partners, uint32_t query_track, uint32_t track) {
    return track != UINT32_MAX && (partners == PARTNERS_ALL || track > query_track ||
                                   (partners == PARTNERS_OTHERS && track < query_track));
}

// A query of the batch and a member of the block, each by its index in its own StatInfoTable.
typedef struct Pair {
    uint32_t query, member;
} Pair;

// What refining gives for a pair, and exact_score turns into the score. For sts it is the sum of the best
// similarities over each side's points. For a distance it is the outcome of the cell table, and 0.
typedef struct PairSums {
    union {
        uint64_t query;
        double outcome;
    };
    uint64_t member;
} PairSums;

typedef struct Job {
    size_t block; // its index among the loaded blocks
    const Measure *measure;
    Strategy strategy;
    StsModel model;         // only for sts
    DistanceModel distance; // only for a distance
    Partners partners;      // a back end may give any bound to a pair that are not partners
    const Kinship *kinship; // or NULL; only the bounds of kin are worth sharpening
    uint32_t first_track;   // no member with a lower track number is any query's partner
    Kernel kernel;
    // For each query, the least bound that is still of use; or NULL. Every step may give up on a
    // pair that falls short of it. The pair then has some bound below it, or the sums of the worst score: 0,
    // or the outcome INFINITY.
    const uint32_t *least_bounds;
    uint32_t
        wanted; // about so many of each query's best pairs will be refined, so `bound` sharpens their bounds
} Job;

// Tells whether a member with this track number may be the partner of any query of a job.
SHARED_INLINE bool may_be_partner(uint32_t first_track, uint32_t track) {
    return track >= first_track && track != UINT32_MAX;
}

#ifndef __cplusplus
// Makes the job in which all pairs are partners and the kernel is the fused one.
static inline Job job_for(const Situation *situation, const Block *queries, const Block *block,
                          size_t number) {
    const Params params = situation->params;
    Job job = {.block = number,
               .measure = params.measure,
               .strategy = choose_strategy(situation),
               .partners = PARTNERS_ALL};
    if (is_distance(params.measure))
        job.distance = distance_model(params, queries, block);
    else
        job.model = sts_model(params, queries, block);
    return job;
}

static inline double exact_score(const Job *job, PairSums sums, const Block *queries, const Block *block,
                                 Pair pair) {
    const uint32_t query_points = queries->stat.point_count[pair.query];
    const uint32_t member_points = block->stat.point_count[pair.member];
    return !is_distance(job->measure)
               ? sts_half(sums.query, query_points) + sts_half(sums.member, member_points)
               : distance_score(job->measure, sums.outcome, query_points, member_points);
}
#endif
