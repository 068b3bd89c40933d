// The same sums as gpu/pair/by_pairs.cuh, where one side is a giant, which no warp could go through in good
// time. Only the giant's strips are tasks. The other side's best similarities are raised in memory, by slot,
// and summed afterwards.
#pragma once

#include "gpu/pair/by_pairs.cuh"

// Doubles above 0 are in the order of their bits.
__device__ inline void raise_strip(Party party, uint32_t strip, double similarity, double *best_by_slot) {
    const unsigned thread = threadIdx.x % WARP;
    // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): slots count in 32 bits
    double *best = best_by_slot + party.first_slot + strip * STRIP_POINTS;
    if (thread < party.points_in(strip) && similarity > __ldcg(best + thread))
        atomicMax(reinterpret_cast<long long *>(best + thread), __double_as_longlong(similarity));
}

template <typename Precision>
__global__ void __launch_bounds__(WARPS *WARP)
    run_along_giant(Tasks tasks, uint64_t first_task, uint64_t end_task, Precision precision,
                    Postings::View words, double *best_by_slot) {
    __shared__ Tile<Precision> tiles[WARPS];
    Tile<Precision> &tile = tiles[threadIdx.x / WARP];
    typename Precision::Number &query_best = tile.query_best[0][threadIdx.x % WARP];
    const uint64_t task = first_task + thread_number() / WARP;
    if (task >= end_task)
        return;
    const size_t index = task / tasks.ends[0];
    const auto strip = static_cast<uint32_t>(task % tasks.ends[0]);
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);
    if (tasks.members.block.is_giant) {
        const uint32_t place = member.place_in(tasks.members, strip);
        typename Precision::Number member_best = 0;
        for (uint32_t row = 0; row < query.strips(); row++) {
            member_best = max(member_best, tile.fill(precision, tasks, words, query, row, place));
            query_best = 0;
            tile.raise_query_best(0);
            raise_strip(query, row, query_best, best_by_slot);
        }
        add_strip(precision, tasks.members.block, member, strip, member_best, &tasks.sums[index].member);
        return;
    }
    query_best = 0;
    for (uint32_t column = 0; column < member.strips(); column++) {
        raise_strip(member, column,
                    tile.fill(precision, tasks, words, query, strip, member.place_in(tasks.members, column)),
                    best_by_slot);
        tile.raise_query_best(0);
    }
    add_strip(precision, tasks.queries.block, query, strip, query_best, &tasks.sums[index].query);
}

// A warp to a pair.
template <typename Precision>
__global__ void sum_other_side(const __grid_constant__ Tasks tasks, Precision precision,
                               const double *best_by_slot) {
    const size_t index = thread_number() / WARP;
    if (index >= tasks.pair_count)
        return;
    const bool is_query = tasks.members.block.is_giant;
    const Block &block = is_query ? tasks.queries.block : tasks.members.block;
    const Party other(block, is_query ? tasks.pairs[index].query : tasks.pairs[index].member);
    for (uint32_t strip = 0; strip < other.strips(); strip++) {
        const double best =
            best_by_slot[other.first_slot + min(strip * STRIP_POINTS + threadIdx.x % WARP, other.points - 1)];
        add_strip(precision, block, other, strip, static_cast<typename Precision::Number>(best),
                  is_query ? &tasks.sums[index].query : &tasks.sums[index].member);
    }
}
