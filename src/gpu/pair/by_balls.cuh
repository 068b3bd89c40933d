// A first bound on each listed pair, from the gaps between the balls round its runs. A pair that falls short
// of its query's least bound then needs no tasks.
#pragma once

#include "gpu/pair/tasks.cuh"

// A thread block takes one pair if either side is long, and otherwise a warp does.
constexpr uint32_t LONG_SIDE_POINTS = 1 << 14;
constexpr unsigned LONG_PAIR_THREADS = 1024;

__device__ inline float4 ball_at(const Side &side, uint32_t slot) {
    float4 ball = __ldg(side.offsets + __ldg(side.block.runs.centre + slot));
    ball.w = __ldg(side.block.runs.radius + slot);
    return ball;
}

// The part of one side's sum that this thread's runs add. The threads of a warp each take one of the own
// runs, unless the other side has far more runs, which they then share.
template <typename Precision>
__device__ uint64_t sum_by_gaps(const Precision &precision, const Side &own_side, Party own,
                                const Side &other_side, Party other, unsigned thread, unsigned threads) {
    const uint32_t own_first = own_side.block.runs.first_slot[own.index];
    const uint32_t other_first = other_side.block.runs.first_slot[other.index];
    const uint32_t other_runs = runs_for(other.points);
    const unsigned sharing = other_runs / WARP > runs_for(own.points) ? WARP : 1;
    uint64_t sum = 0;
    for (uint32_t run = thread / sharing; run < runs_for(own.points); run += threads / sharing) {
        const float4 here = ball_at(own_side, own_first + run);
        float least = INFINITY;
#pragma unroll 4
        for (uint32_t j = thread % sharing; j < other_runs; j += sharing) {
            const float4 there = ball_at(other_side, other_first + j);
            least = fminf(least, chord_of(chord_squared(here, there)) - there.w);
        }
        const float gap = fmaxf((sharing > 1 ? warp_least(least) : least) - here.w, 0);
        if (thread % sharing == 0)
            sum += precision.fixed(precision.closeness(gap * gap), own.points) *
                   min(own.points - run * RUN_POINTS, uint32_t{RUN_POINTS});
    }
    return sum;
}

// It adds to `tasks.sums`, which start at 0. Both blocks must have their runs in order.
template <typename Precision>
__global__ void __launch_bounds__(LONG_PAIR_THREADS)
    run_by_balls(const __grid_constant__ Tasks tasks, size_t first_pair, size_t end_pair, Precision precision,
                 unsigned pair_threads) {
    const size_t index = first_pair + thread_number() / pair_threads;
    if (index >= end_pair)
        return;
    const unsigned thread = threadIdx.x % pair_threads;
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);
    add_warp_sum(sum_by_gaps(precision, tasks.queries, query, tasks.members, member, thread, pair_threads),
                 &tasks.sums[index].query);
    add_warp_sum(sum_by_gaps(precision, tasks.members, member, tasks.queries, query, thread, pair_threads),
                 &tasks.sums[index].member);
}
