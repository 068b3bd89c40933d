// The members' half of the bounds: each place's best level for each query, summed over a member's points.
#pragma once

#include "gpu/table/rows.cuh"

constexpr unsigned NEAREST_PLACES = 4; // of a thread

// A thread finds the best level of a few places in the bundles that one query has in the pass.
// `table` has each bundle's best level.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    find_nearest(uint32_t place_count, Block queries, Pass pass, uint32_t first_query, uint32_t query_count,
                 const Level *table, Level *nearest) {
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
            (IS_COARSE<Level> ? cell<Level>(place_count, first_place, (slot - pass.first) / BUNDLE_SLOTS)
                              : bundle_cell(place_count, first_place, (slot - pass.first) / BUNDLE_SLOTS));
#pragma unroll
        for (unsigned i = 0; i < NEAREST_PLACES; i++)
            best[i] = max(best[i], uint32_t{__ldg(at + min(i, place_count - 1 - first_place) * STRIDE)});
    }
#pragma unroll
    for (unsigned i = 0; i < NEAREST_PLACES; i++) {
        if (first_place + i >= place_count)
            break;
        Level &kept = nearest[size_t{first_place + i} * ROW_LEVELS<Level> + query - first_query];
        kept = static_cast<Level>(first_slot < pass.first ? max(best[i], uint32_t{kept}) : best[i]);
    }
}

// Adds up the levels of points [first, end) of a member, for the thread's few queries.
template <typename Level>
__device__ void add_levels(const Block &block, uint32_t member, const Level *nearest, uint32_t first,
                           uint32_t end, uint64_t *sums) {
    constexpr unsigned QUERIES = ROW_LEVELS<Level> / WARP;
    const uint32_t *place = block.slot_place + block.stat.first_slot[member];
#pragma unroll 8
    for (uint32_t point = first; point < end; point++) {
        const auto levels = reinterpret_cast<const Levels<Level, QUERIES> *>(
            nearest)[size_t{place[point]} * WARP + threadIdx.x % WARP];
        const uint64_t points = points_at_slot(&block, point);
#pragma unroll
        for (unsigned q = 0; q < QUERIES; q++)
            sums[q] += levels.at[q] * points;
    }
}

// A team sums one member, with a thread for a few queries of the set.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    sum_nearest(Block block, uint32_t from_member, uint32_t first_track, StsBound bound, const Level *nearest,
                uint32_t query_count, uint32_t *set_bounds) {
    static_assert(TEAMS == WARP, "a warp writes one query's bounds");
    __shared__ uint32_t halves[TEAMS][ROW_LEVELS<Level> + 1];
    const uint32_t first_member = from_member + blockIdx.x * TEAMS;
    const uint32_t member = first_member + threadIdx.x / TEAM;
    const unsigned part = threadIdx.x % TEAM;
    uint32_t sums[THREAD_LEVELS<Level>] = {};
    float per_level = 0;
    if (member < block.stat.count && part * THREAD_LEVELS<Level> < query_count &&
        may_be_partner(first_track, block.stat.trajectory[member])) {
        sum_rows<Level>(block, member, reinterpret_cast<const uint4 *>(nearest) + part, sums);
        per_level = bound_per_level(bound.one, block.stat.point_count[member]);
    }
#pragma unroll
    for (unsigned i = 0; i < THREAD_LEVELS<Level>; i++)
        halves[threadIdx.x / TEAM][part * THREAD_LEVELS<Level> + i] =
            bound_summand(static_cast<float>(sums[i]), per_level);
    __syncthreads();
    const unsigned thread = threadIdx.x % WARP;
    for (unsigned query = threadIdx.x / WARP; query < query_count; query += THREADS / WARP)
        if (halves[thread][query] > 0)
            atomicAdd(&set_bounds[size_t{query} * block.stat.count + first_member + thread],
                      halves[thread][query]);
}

// The same for long members: each has a thread block, whose warps share its points.
template <typename Level>
__global__ void __launch_bounds__(WARP *WARP)
    sum_nearest_of_long(Block block, uint32_t first_track, StsBound bound, const Level *nearest,
                        uint32_t query_count, uint32_t *set_bounds) {
    constexpr unsigned QUERIES = ROW_LEVELS<Level> / WARP;
    __shared__ unsigned long long totals[ROW_LEVELS<Level>];
    const uint32_t member = blockIdx.x;
    if (!may_be_partner(first_track, block.stat.trajectory[member]))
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
        add_levels(block, member, nearest, first, min(first + each, length), sums);
    for (unsigned q = 0; q < QUERIES; q++)
        atomicAdd(&totals[first_query + q], sums[q]);
    __syncthreads();
    if (threadIdx.x < query_count)
        atomicAdd(&set_bounds[size_t{threadIdx.x} * block.stat.count + member],
                  half_bound(&bound, totals[threadIdx.x], block.stat.point_count[member]));
}
