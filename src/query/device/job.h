// A batch of queries against one block, with the constants of its measure.
#pragma once

#include "query/arithmetic/distance.h"
#include "query/arithmetic/sts.h"

// How a scan is done. All but the first are the published designs for sts, which only the GPU has.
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
    return partners == PARTNERS_ALL || track > query_track ||
           (partners == PARTNERS_OTHERS && track < query_track);
}

// Indexes into the StatInfoTables of the queries and of the block.
typedef struct Pair {
    uint32_t query, member;
} Pair;

// For sts, a sum over each side's points. For a distance, its table's outcome and 0.
typedef struct PairSums {
    union {
        uint64_t query;
        double outcome;
    };
    uint64_t member;
} PairSums;

// Pairs that are not partners may be given any bound.
typedef struct Job {
    size_t block;
    const Measure *measure;
    StsModel model; // the one of these that the measure needs
    DistanceModel distance;
    Partners partners;
    uint32_t first_track; // no member with a lower number is any query's partner
    Kernel kernel;
} Job;

#ifndef __cplusplus
// For all partners, with the fused kernel.
static inline Job job_for(Params params, const Block *queries, const Block *block, size_t number) {
    Job job = {.block = number, .measure = params.measure, .partners = PARTNERS_ALL};
    if (!is_distance(params.measure))
        job.model = sts_model(params, queries, block);
    else
        job.distance = distance_model(params, queries, block);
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
