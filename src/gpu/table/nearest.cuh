// The members' half of the bounds: each place's best level for each query, summed over a member's points.
#pragma once

#include "gpu/table/rows.cuh"

// A pass has at most so many bytes of the bundles' best levels for each place.
constexpr unsigned MOST_BUNDLE_BYTES = 5 * ROW_BYTES;

// Finds each place's best level in the bundles that each query has in the pass. `table` has each bundle's
// best level. A thread block takes a warp's width of places, and a warp takes one query at a time.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    find_nearest(uint32_t place_count, const uint32_t *first_slot, Pass pass, uint32_t query_count,
                 const Level *table, Level *nearest) {
    // The bundles of a place come in pieces: a row of a coarse panel, or a sheet of a fine scan.
    constexpr unsigned PIECE_BYTES = IS_COARSE<Level> ? ROW_BYTES : SHEET_BUNDLES * sizeof(Level);
    constexpr unsigned PIECE_PARTS = PIECE_BYTES / sizeof(uint4);
    __shared__ uint32_t bundles[WARP][MOST_BUNDLE_BYTES / 4 + 1];
    __shared__ alignas(4) Level best[WARP][ROW_LEVELS<Level> + 4 / sizeof(Level)];
    const uint32_t first_place = blockIdx.x * WARP;
    const uint32_t places = min(place_count - first_place, WARP);
    const unsigned pieces = (pass.slots() / BUNDLE_SLOTS * sizeof(Level) + PIECE_BYTES - 1) / PIECE_BYTES;
#pragma unroll 5
    for (unsigned i = threadIdx.x; i < pieces * WARP * PIECE_PARTS; i += THREADS) {
        const unsigned piece = i / (WARP * PIECE_PARTS);
        const unsigned place = i / PIECE_PARTS % WARP;
        const uint4 part =
            __ldg(reinterpret_cast<const uint4 *>(table) +
                  (size_t{piece} * place_count + first_place + min(place, places - 1)) * PIECE_PARTS +
                  i % PIECE_PARTS);
        uint32_t *words = bundles[place] + size_t{4} * (piece * PIECE_PARTS + i % PIECE_PARTS);
        words[0] = part.x, words[1] = part.y, words[2] = part.z, words[3] = part.w;
    }
    __syncthreads();
    const unsigned thread = threadIdx.x % WARP;
    for (unsigned query = threadIdx.x / WARP; query < query_count; query += THREADS / WARP) {
        const uint32_t end = (min(first_slot[query + 1], pass.end) - pass.first) / BUNDLE_SLOTS;
        uint32_t largest = 0;
#pragma unroll 1
        for (uint32_t bundle = (max(first_slot[query], pass.first) - pass.first) / BUNDLE_SLOTS; bundle < end;
             bundle++)
            largest = max(largest, uint32_t{reinterpret_cast<const Level *>(bundles[thread])[bundle]});
        best[thread][query] = static_cast<Level>(largest);
    }
    __syncthreads();
    // A set's first pass has nothing to keep, and so writes whole rows.
    if (reinterpret_cast<uintptr_t>(nearest) % ROW_BYTES == 0 && first_slot[0] == pass.first) {
        for (unsigned place = threadIdx.x / WARP; place < places; place += THREADS / WARP)
            reinterpret_cast<uint32_t *>(nearest + size_t{first_place + place} * ROW_LEVELS<Level>)[thread] =
                reinterpret_cast<const uint32_t *>(best[place])[thread];
        return;
    }
    const bool first_goes_on = first_slot[0] < pass.first;
    for (unsigned place = threadIdx.x / WARP; place < places; place += THREADS / WARP) {
        Level *row = nearest + size_t{first_place + place} * ROW_LEVELS<Level>;
        for (unsigned query = thread; query < query_count; query += WARP)
            row[query] = query == 0 && first_goes_on ? MAX(best[place][0], row[0]) : best[place][query];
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

__device__ inline void add_half(uint32_t summand, size_t pair, uint32_t *set_bounds,
                                uint16_t *member_halves) {
    if (summand > 0)
        atomicAdd(&set_bounds[pair], summand);
    if (member_halves)
        member_halves[pair] = short_half(summand);
}

// A team sums one member, with a thread for a few queries of the set.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    sum_nearest(Block block, uint32_t from_member, uint32_t first_track, StsBound bound, const Level *nearest,
                uint32_t query_count, uint32_t *set_bounds, uint16_t *member_halves) {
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
    for (unsigned query = threadIdx.x / WARP; query < query_count && first_member + thread < block.stat.count;
         query += THREADS / WARP)
        add_half(halves[thread][query], size_t{query} * block.stat.count + first_member + thread, set_bounds,
                 member_halves);
}

// The same for long members: each has a thread block, whose warps share its points.
template <typename Level>
__global__ void __launch_bounds__(WARP *WARP)
    sum_nearest_of_long(Block block, uint32_t first_track, StsBound bound, const Level *nearest,
                        uint32_t query_count, uint32_t *set_bounds, uint16_t *member_halves) {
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
        add_half(half_bound(&bound, totals[threadIdx.x], block.stat.point_count[member]),
                 size_t{threadIdx.x} * block.stat.count + member, set_bounds, member_halves);
}
