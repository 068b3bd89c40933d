// How the work on a list of pairs is cut up, and what is summed.
//
// A task is one warp's work: a strip of one trajectory of a pair against all of the other. So a long pair
// spreads over the whole device. The blocks are views of any tallies.
#pragma once

#include "gpu/level.cuh"
#include "gpu/postings.cuh"
#include "query/arithmetic/scalar_real.h"
#include "query/device/job.h"

#include "query/arithmetic/sts_exact.h"

constexpr unsigned WARPS = 4; // of a thread block

// Taken pair by pair, a member and a query of up to so many strips can be one task, which makes both sums.
constexpr unsigned WHOLE_ROWS = 8;

// ---- The precisions: float32 for bounds, and float64 for scores ----

struct InFloat32 {
    using Number = float;
    using Point = float4;

    __device__ static Number farthest() {
        return INFINITY;
    }
    __device__ static Point point(const Side &side, uint32_t place) {
        return __ldg(side.offsets + place);
    }
    __device__ static Number apart(Point a, Point b) {
        return chord_squared(a, b);
    }
};

struct Bounding : InFloat32 {
    StsBound bound;

    __device__ Number closeness(Number square) const {
        return raw_level(bound, square, 0);
    }
    __device__ Number similarity(Point a, Point b, Number dot) const {
        return raw_level(bound, chord_squared(a, b), dot);
    }
    __device__ uint64_t fixed(Number best, uint32_t /*point_count*/) const {
        return rounded_level(bound, best);
    }
};

// For a distance it sums the chords to the nearest points, or counts the points whose nearest is beyond eps.
struct Sifting : InFloat32 {
    static constexpr float UNIT = 0x1p34F; // of a sum, which still has room for 50 million chords
    DistanceModel model;

    __device__ Number closeness(Number square) const {
        if (counts_matches(model.recurrence))
            return square > model.eps_chord * model.eps_chord ? 1 : 0;
        return chord_of(square);
    }
    __device__ static uint64_t fixed(Number loss, uint32_t /*point_count*/) {
        return static_cast<uint64_t>(loss * UNIT);
    }
};

struct Exact {
    using Number = double;
    using Point = Vector3;
    StsExact model;

    __device__ Number farthest() const {
        return model.range * model.range;
    }
    __device__ static Point point(const Side &side, uint32_t place) {
        return place_at(&side.block, place);
    }
    __device__ static Number apart(Point a, Point b) {
        return exact_chord_squared({a.x, a.y, a.z}, b);
    }
    __device__ Number closeness(Number square) const {
        return exact_closeness(&model, square);
    }
    __device__ Number similarity(Point a, Point b, Number dot) const {
        return exact_similarity(&model, {a.x, a.y, a.z}, b, dot);
    }
    __device__ static uint64_t fixed(Number best, uint32_t point_count) {
        return exact_fixed(best, exact_unit(point_count));
    }
};

// ---- Tasks ----

// One trajectory of a pair.
struct Party {
    uint32_t index, first_slot, points;

    __device__ Party(const Block &block, uint32_t index_in_block)
        : index(index_in_block), first_slot(block.stat.first_slot[index]), points(block.stat.length[index]) {
    }

    __device__ uint32_t strips() const {
        return (points + STRIP_POINTS - 1) / STRIP_POINTS;
    }
    __device__ uint32_t points_in(uint32_t strip) const {
        return min(points - strip * STRIP_POINTS, STRIP_POINTS);
    }
    // Past the last point it is the last point's, which changes no maximum.
    __device__ uint32_t place_of(const Side &side, uint32_t point) const {
        return __ldg(side.block.slot_place + first_slot + min(point, points - 1));
    }
    __device__ uint32_t place_in(const Side &side, uint32_t strip) const {
        return place_of(side, strip * STRIP_POINTS + threadIdx.x % WARP);
    }
};

// Tasks are numbered through all pairs; a pair has those of its query's strips first, then its member's.
struct Tasks {
    Side queries, members;
    const Pair *pairs;
    size_t pair_count;
    uint64_t whole_tiles;
    uint64_t *ends; // of each pair's tasks
    PairSums *sums;
    // Null, or a first bound on each pair and the least that is of use to each query.
    const uint32_t *first_bounds, *least_bounds;

    __device__ bool is_given_up(size_t index) const {
        return first_bounds && first_bounds[index] < least_bounds[pairs[index].query];
    }

    __device__ bool is_whole(Party query, Party member) const {
        return query.strips() <= WHOLE_ROWS && uint64_t{query.strips()} * member.strips() <= whole_tiles;
    }

    // The pair that a task is of, and which of its tasks it is. The whole warp must call it, and each thread
    // tries one of 32 evenly spaced pairs in each step.
    __device__ size_t find(uint64_t number, uint32_t *task) const {
        size_t index = 0;
        for (size_t span = pair_count; span > 1;) {
            span = (span + WARP - 1) / WARP;
            const size_t last = min(index + (threadIdx.x % WARP + 1) * span, pair_count) - 1;
            index += span * __popc(__ballot_sync(ALL_LANES, ends[last] <= number));
        }
        *task = static_cast<uint32_t>(number - (index == 0 ? 0 : ends[index - 1]));
        return index;
    }
};

__device__ inline float warp_least(float value) {
    for (int distance = 1; distance < static_cast<int>(WARP); distance *= 2)
        value = fminf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

// The whole warp must call it.
__device__ inline void add_warp_sum(unsigned long long part, uint64_t *sum) {
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        part += __shfl_down_sync(ALL_LANES, part, distance);
    if (threadIdx.x % WARP == 0 && part > 0)
        atomicAdd(reinterpret_cast<unsigned long long *>(sum), part);
}

// Adds the best similarities of a strip's points, one from each thread, to their side's sum.
template <typename Precision>
__device__ void add_strip(const Precision &precision, const Block &block, Party own, uint32_t strip,
                          typename Precision::Number best, uint64_t *sum) {
    const unsigned thread = threadIdx.x % WARP;
    unsigned long long fixed = 0;
    if (thread < own.points_in(strip))
        fixed = precision.fixed(best, block.stat.point_count[own.index]) *
                points_at_slot(&block, own.first_slot + strip * STRIP_POINTS + thread);
    add_warp_sum(fixed, sum);
}
