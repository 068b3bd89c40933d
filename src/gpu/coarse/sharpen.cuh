// Sharpens bounds by groups, as query/arithmetic/sharpening.h sets out.
#pragma once

#include <cub/block/block_scan.cuh>

#include "gpu/table/rows.cuh"
#include "query/arithmetic/sharpening.h"

// A set of queries whose slots were all in one pass.
struct SharpenedSet {
    Block block, queries;
    StsBound bound;
    uint32_t first_query, wanted;
    const uint32_t *least_bounds; // of each query of the batch; or null
    const Kinship *kinship;       // or null
    const uint8_t *levels;
    const uint16_t *member_halves;
    uint32_t *bounds;
    Sharpening *sharpenings; // for each query of the set

    __device__ uint32_t *bounds_of(uint32_t number) const {
        return bounds + size_t{first_query + number} * block.stat.count;
    }

    __device__ bool has_as_kin(uint32_t number, uint32_t member) const {
        return !kinship ||
               are_kin(kinship, queries.stat.trajectory[first_query + number], block.stat.trajectory[member]);
    }
};

// A thread block for each query, with a thread for each bin.
__global__ void __launch_bounds__(BOUND_BINS)
    plan_turn(const __grid_constant__ SharpenedSet set, bool is_first) {
    using BlockScan = cub::BlockScan<uint32_t, BOUND_BINS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ BlockScan::TempStorage scan_storage;
    __shared__ uint32_t histogram[BOUND_BINS];
    Sharpening &sharpening = set.sharpenings[blockIdx.x];
    const uint32_t members = set.block.stat.count;
    const uint32_t bin = BOUND_BINS - 1 - threadIdx.x;
    histogram[bin] = is_first ? 0 : sharpening.sharpened[bin];
    __syncthreads();
    const uint32_t step = sample_step(members);
#pragma unroll 4
    for (uint32_t member = threadIdx.x * step; is_first && member < members; member += BOUND_BINS * step)
        atomicAdd(&histogram[bin_of(__ldg(set.bounds_of(blockIdx.x) + member))],
                  set.has_as_kin(blockIdx.x, member) ? 1U : 0U);
    __syncthreads();
    uint32_t count = histogram[bin];
    BlockScan(scan_storage).InclusiveSum(count, count);
    histogram[bin] = count;
    if (is_first) {
        sharpening.sample[bin] = count;
        sharpening.sharpened[bin] = 0;
    }
    __syncthreads();
    const uint32_t useful = set.least_bounds ? set.least_bounds[set.first_query + blockIdx.x] : 0;
    if (threadIdx.x == 0)
        sharpening.turn = is_first
                              ? first_turn(histogram, members, set.wanted, useful)
                              : if_affordable(second_turn(histogram, set.wanted, useful, sharpening.turn),
                                              sharpening.sample, members);
}

__device__ inline uint64_t warp_sum(unsigned long long part) {
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        part += __shfl_xor_sync(ALL_LANES, part, distance);
    return part;
}

// The whole warp must call it. A thread takes one bundle of the query, and every so many points of the
// member.
__device__ inline uint32_t sharp_bound(const SharpenedSet &set, uint32_t number, uint32_t member) {
    const unsigned thread = threadIdx.x % WARP;
    const StatInfoTable &queries = set.queries.stat;
    const uint32_t query = set.first_query + number;
    const uint32_t *places = set.block.slot_place + set.block.stat.first_slot[member];
    const uint32_t points = set.block.stat.point_count[member];
    const uint16_t member_half = __ldg(set.member_halves + size_t{number} * set.block.stat.count + member);
    const uint32_t end = queries.first_slot[query] + queries.length[query];
    uint64_t query_levels = 0;
    for (uint32_t start = queries.first_slot[query]; start < end; start += WARP * BUNDLE_SLOTS) {
        const int bits = min(32 - __clz(static_cast<int>((end - start - 1) / BUNDLE_SLOTS)), 5);
        const uint32_t slot = start + (thread & ((1U << bits) - 1)) * BUNDLE_SLOTS;
        const uint8_t *levels =
            set.levels + cell<uint8_t>(set.block.place_count, 0, slot - queries.first_slot[set.first_query]);
        WordMaxima<uint8_t> low, high;
        constexpr unsigned AT_ONCE = 4; // so that their reads overlap
        for (uint32_t point = thread >> bits; slot < end && point < points; point += AT_ONCE * WARP >> bits) {
            uint2 rows[AT_ONCE];
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const uint32_t place = __ldg(places + min(point + (i * WARP >> bits), points - 1));
                rows[i] = __ldg(reinterpret_cast<const uint2 *>(levels + size_t{place} * ROW_BYTES));
            }
#pragma unroll
            for (const uint2 &row : rows)
                low.raise(row.x), high.raise(row.y);
        }
        for (int distance = WARP / 2; distance >> bits > 0; distance /= 2) {
            low.raise(__shfl_xor_sync(ALL_LANES, low.levels(), distance));
            high.raise(__shfl_xor_sync(ALL_LANES, high.levels(), distance));
        }
        uint64_t best = uint64_t{high.levels()} << 32 | low.levels();
        for (uint32_t own = slot; thread >> bits == 0 && own < min(slot + BUNDLE_SLOTS, end);
             own++, best >>= 8)
            query_levels += (best & 0xFF) * points_at_slot(&set.queries, own);
    }
    return half_bound(&set.bound, warp_sum(query_levels), queries.point_count[query]) +
           long_half(member_half);
}

constexpr unsigned SHARPENED_MEMBERS = 8 * THREADS; // of a thread block

// A thread block lists the bounds in one query's range among some members, and its warps share them. The
// members of a thread block come from all over the block, since long members are likelier to be in the range.
__global__ void __launch_bounds__(THREADS) sharpen(const __grid_constant__ SharpenedSet set) {
    __shared__ uint32_t listed[SHARPENED_MEMBERS];
    __shared__ uint32_t count;
    Sharpening &sharpening = set.sharpenings[blockIdx.y];
    const BoundRange range = sharpening.turn;
    uint32_t *bounds = set.bounds_of(blockIdx.y);
    if (range.least > range.most)
        return;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    uint32_t own[SHARPENED_MEMBERS / THREADS];
    const auto member_at = [](unsigned i) {
        return ((i * THREADS + threadIdx.x) / WARP * gridDim.x + blockIdx.x) * WARP + threadIdx.x % WARP;
    };
#pragma unroll
    for (unsigned i = 0; i < COUNT_OF(own); i++)
        own[i] = member_at(i) < set.block.stat.count ? bounds[member_at(i)] : 0;
#pragma unroll
    for (unsigned i = 0; i < COUNT_OF(own); i++)
        if (own[i] >= range.least && own[i] <= range.most && set.has_as_kin(blockIdx.y, member_at(i)))
            listed[atomicAdd(&count, 1)] = member_at(i);
    __syncthreads();
    for (uint32_t i = threadIdx.x / WARP; i < count; i += THREADS / WARP) {
        const uint32_t bound = sharp_bound(set, blockIdx.y, listed[i]);
        if (threadIdx.x % WARP != 0)
            continue;
        atomicMin(&bounds[listed[i]], bound);
        if (is_first_turn(range))
            atomicAdd(&sharpening.sharpened[bin_of(bound)], 1);
    }
}
