// The members' half of the bounds: each place's best level for each query, summed over a member's points.
#pragma once

#include "gpu/table/layout.cuh"

constexpr unsigned NEAREST_PLACES = 4; // of a thread

// A thread finds the best level of a few places in the columns that one query has in the pass. For a fine
// scan, `table` has the bundles' best.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    find_nearest(uint32_t place_count, Block queries, Pass pass, uint32_t first_query, uint32_t query_count,
                 const Level *table, Level *nearest) {
    using Bundle = Levels<Level, IS_COARSE<Level> ? BUNDLE_SLOTS / GROUP_SLOTS : 1>;
    constexpr size_t STRIDE = IS_COARSE<Level> ? ROW_LEVELS<Level> : SHEET_BUNDLES;
    const auto first_place = static_cast<uint32_t>(thread_number() / query_count * NEAREST_PLACES);
    const auto query = static_cast<uint32_t>(first_query + thread_number() % query_count);
    if (first_place >= place_count)
        return;
    const uint32_t first_slot = queries.stat.first_slot[query];
    const uint32_t end_slot = min(queries.stat.first_slot[query + 1], pass.end);
    uint32_t best[NEAREST_PLACES] = {};
    for (uint32_t slot = max(first_slot, pass.first); slot < end_slot; slot += BUNDLE_SLOTS) {
        const Level *at =
            table +
            (IS_COARSE<Level> ? cell<Level>(place_count, first_place, (slot - pass.first) / GROUP_SLOTS)
                              : bundle_cell(place_count, first_place, (slot - pass.first) / BUNDLE_SLOTS));
#pragma unroll
        for (unsigned i = 0; i < NEAREST_PLACES; i++) {
            const Bundle bundle =
                *reinterpret_cast<const Bundle *>(at + min(i, place_count - 1 - first_place) * STRIDE);
#pragma unroll
            for (const Level level : bundle.at)
                best[i] = max(best[i], uint32_t{level});
        }
    }
#pragma unroll
    for (unsigned i = 0; i < NEAREST_PLACES; i++) {
        if (first_place + i >= place_count)
            break;
        Level &kept = nearest[size_t{first_place + i} * ROW_LEVELS<Level> + query % ROW_LEVELS<Level>];
        kept = static_cast<Level>(first_slot < pass.first ? max(best[i], uint32_t{kept}) : best[i]);
    }
}

// Adds up the levels of points [first, end) of a member, for the thread's few queries.
template <bool MAY_BE_TALLY, typename Level>
__device__ void add_levels(const Block &block, uint32_t member, const Level *nearest, uint32_t first,
                           uint32_t end, uint64_t *sums) {
    constexpr unsigned QUERIES = ROW_LEVELS<Level> / WARP;
    const uint32_t *place = block.slot_place + block.stat.first_slot[member];
#pragma unroll 8
    for (uint32_t point = first; point < end; point++) {
        const auto levels = reinterpret_cast<const Levels<Level, QUERIES> *>(
            nearest)[size_t{place[point]} * WARP + threadIdx.x % WARP];
        const uint64_t points = MAY_BE_TALLY ? points_at_slot(&block, point) : 1;
#pragma unroll
        for (unsigned q = 0; q < QUERIES; q++)
            sums[q] += levels.at[q] * points;
    }
}

// A thread block has a warp's width of members. A warp sums one, with a thread for a few queries of the set.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    sum_nearest(Block block, uint32_t from_member, uint32_t first_track, StsBound bound, const Level *nearest,
                uint32_t query_count, uint32_t *set_bounds) {
    constexpr unsigned QUERIES = ROW_LEVELS<Level> / WARP;
    __shared__ uint32_t halves[ROW_LEVELS<Level>][WARP + 1];
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t first_member = from_member + blockIdx.x * WARP;
    const uint32_t member_count = min(block.stat.count - first_member, WARP);
    for (unsigned i = threadIdx.x / WARP; i < member_count && thread * QUERIES < query_count;
         i += THREADS / WARP) {
        const uint32_t length = block.stat.length[first_member + i];
        const uint32_t wanted = block.stat.trajectory[first_member + i] >= first_track ? length : 0;
        uint64_t sums[QUERIES] = {};
        add_levels<false>(block, first_member + i, nearest, 0, wanted, sums);
#pragma unroll
        for (unsigned q = 0; q < QUERIES; q++)
            halves[thread * QUERIES + q][i] =
                half_bound(&bound, sums[q], block.stat.point_count[first_member + i]);
    }
    __syncthreads();
    for (unsigned query = threadIdx.x / WARP; query < query_count && thread < member_count;
         query += THREADS / WARP)
        atomicAdd(&set_bounds[size_t{query} * block.stat.count + first_member + thread],
                  halves[query][thread]);
}

// The same for long members: each has a thread block, whose warps share its points.
template <typename Level>
__global__ void __launch_bounds__(WARP *WARP)
    sum_nearest_of_long(Block block, uint32_t first_track, StsBound bound, const Level *nearest,
                        uint32_t query_count, uint32_t *set_bounds) {
    constexpr unsigned QUERIES = ROW_LEVELS<Level> / WARP;
    __shared__ unsigned long long totals[ROW_LEVELS<Level>];
    const uint32_t member = blockIdx.x;
    if (block.stat.trajectory[member] < first_track)
        return;
    if (threadIdx.x < ROW_LEVELS<Level>)
        totals[threadIdx.x] = 0;
    __syncthreads();
    const uint32_t length = block.stat.length[member];
    const uint32_t each = (length + WARP - 1) / WARP;
    const uint32_t first = threadIdx.x / WARP * each;
    const unsigned first_query = threadIdx.x % WARP * QUERIES;
    uint64_t sums[QUERIES] = {};
    if (first_query < query_count)
        add_levels<true>(block, member, nearest, first, min(first + each, length), sums);
    for (unsigned q = 0; q < QUERIES; q++)
        atomicAdd(&totals[first_query + q], sums[q]);
    __syncthreads();
    if (threadIdx.x < query_count)
        atomicAdd(&set_bounds[size_t{threadIdx.x} * block.stat.count + member],
                  half_bound(&bound, totals[threadIdx.x], block.stat.point_count[member]));
}
