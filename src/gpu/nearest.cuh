// For each point or run of a trajectory, the nearest of another's, summed up for each pair of trajectories.
// Each side is a launch of its own, with the roles swapped, so that no minimum ever leaves its register.
//
// A `Summary` says what is summed:
//
//     Value of(least, radius, points)   a slot's part; `least` is a squared chord or, for runs, a chord
//                                       less the other's radius
//     Value add(a, b)                   0 adds nothing
//     float weight_for(point_count)     worked out once for each trajectory
//     void commit(index, value, weight) for a part of the pair at [query][member]
#pragma once

#include "gpu/gpu.cuh"
#include "gpu/level.cuh"

namespace {

constexpr unsigned WARP_SLOTS = WARP * BUNDLE_SLOTS;
constexpr unsigned WARPS = 4;
constexpr unsigned OTHERS_PER_WARP = 8;
constexpr unsigned FILLING_WARPS = 16; // of a multiprocessor

// About 50 ms on an H100. Between launches the search can be interrupted.
constexpr size_t PAIRS_PER_LAUNCH = size_t{1} << 37;
constexpr size_t WARPS_PER_LAUNCH = size_t{1} << 30;

// Queries or members. For runs, `side` has the view of them and an offset for each slot.
template <bool OF_RUNS> struct Party {
    static constexpr uint32_t SLOT_POINTS = OF_RUNS ? RUN_POINTS : 1;
    Side side;
    size_t stride; // a trajectory's index times this is its part of an index into the bounds

    __device__ float4 at(size_t slot) const {
        return OF_RUNS ? __ldg(side.offsets + slot) : side.offset_at(slot);
    }
};

// A thread holds one bundle of slots. Neighbouring threads with the same owner combine their sums.
template <bool OF_RUNS> struct Bundle {
    float4 slots[BUNDLE_SLOTS];
    uint32_t owner = 0;
    uint32_t points_left = 0; // of the owner, from this bundle on
    float weight = 0;
    uint32_t followers = 0; // the threads after this one with the same owner
    bool leads = false;     // it is the first with its owner

    // A bundle past the last takes the block's first slots, and counts for nothing.
    template <typename Summary>
    __device__ Bundle(const Party<OF_RUNS> &party, size_t first_slot, const Summary &summary) {
        const Block &block = party.side.block;
#pragma unroll
        for (unsigned i = 0; i < BUNDLE_SLOTS; i++)
            slots[i] = party.at((first_slot < block.slot_count ? first_slot : 0) + i);
        if (first_slot >= block.slot_count)
            return;
        owner = block.bundle_owner[first_slot / BUNDLE_SLOTS];
        const uint32_t before = static_cast<uint32_t>(first_slot) - block.stat.first_slot[owner];
        const uint32_t slots_left = block.stat.first_slot[owner + 1] - static_cast<uint32_t>(first_slot);
        points_left = block.stat.point_count[owner] - before * party.SLOT_POINTS;
        weight = summary.weight_for(block.stat.point_count[owner]);
        followers = min(slots_left / BUNDLE_SLOTS - 1, WARP - 1 - threadIdx.x % WARP);
        leads = threadIdx.x % WARP == 0 || before == 0;
    }

    // The whole warp must call it.
    template <typename Summary>
    __device__ void sum_up(const Summary &summary, const float (&least)[BUNDLE_SLOTS], size_t index) const {
        constexpr uint32_t SLOT_POINTS = Party<OF_RUNS>::SLOT_POINTS;
        typename Summary::Value sum = 0;
#pragma unroll
        for (unsigned i = 0; i < BUNDLE_SLOTS; i++) {
            const uint32_t points = min(points_left - min(points_left, i * SLOT_POINTS), SLOT_POINTS);
            sum = summary.add(sum, summary.of(least[i], slots[i].w, points));
        }
#pragma unroll
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            const auto later = __shfl_down_sync(ALL_LANES, sum, distance);
            sum = summary.add(sum, distance <= followers ? later : 0);
        }
        if (leads && sum > 0)
            summary.commit(index, sum, weight);
    }
};

// A warp holds a tile of the own side's slots, and streams a few of the other side's trajectories past them.
template <bool OF_RUNS, typename Summary>
__global__ void __launch_bounds__(WARPS *WARP)
    sum_up_tiles(Party<OF_RUNS> own, size_t first_tile, size_t tiles, Party<OF_RUNS> others,
                 Summary summary) {
    constexpr unsigned STEP =
        OF_RUNS ? 2 : BUNDLE_SLOTS; // there are too few runs to take their padding along
    __shared__ float4 staged_by_warp[WARPS][WARP];
    float4 *staged = staged_by_warp[threadIdx.x / WARP];
    const unsigned thread = threadIdx.x % WARP;
    const size_t warp = thread_number() / WARP;
    const size_t first_other = warp / tiles * OTHERS_PER_WARP;
    const Bundle<OF_RUNS> bundle(
        own, (first_tile + warp % tiles) * WARP_SLOTS + size_t{thread} * BUNDLE_SLOTS, summary);

    const StatInfoTable &stat = others.side.block.stat;
    for (size_t other = first_other; other < min(first_other + OTHERS_PER_WARP, size_t{stat.count});
         other++) {
        float least[BUNDLE_SLOTS];
#pragma unroll
        for (float &apart : least)
            apart = INFINITY;
        const uint32_t end_slot = stat.first_slot[other] + stat.length[other];
        for (uint32_t start = stat.first_slot[other]; start < end_slot; start += WARP) {
            const float4 fetched = others.at(start + thread); // perhaps a spare slot
            __syncwarp();
            staged[thread] = fetched;
            __syncwarp();
            for (uint32_t j = 0; j < min(end_slot - start, WARP); j += STEP) {
#pragma unroll
                for (unsigned k = 0; k < STEP; k++) {
                    const float4 point = staged[j + k];
#pragma unroll
                    for (unsigned i = 0; i < BUNDLE_SLOTS; i++) {
                        const float square = chord_squared(bundle.slots[i], point);
                        least[i] = fminf(least[i], OF_RUNS ? chord_of(square) - point.w : square);
                    }
                }
            }
        }
        bundle.sum_up(summary, least, bundle.owner * own.stride + other * others.stride);
    }
}

static_assert(SPARE_SLOTS >= WARP, "a warp stages a slot for each of its threads");

template <bool OF_RUNS, typename Summary>
Status sum_up_side(Gpu &gpu, const Party<OF_RUNS> &own, const Party<OF_RUNS> &others, const Summary &summary,
                   Error *error) {
    const size_t tiles = divide_up(own.side.block.slot_count, WARP_SLOTS);
    const size_t warps_per_tile = divide_up(others.side.block.stat.count, OTHERS_PER_WARP);
    // Where the others are few and long, a launch is no quicker for leaving the device idle.
    const size_t filling =
        divide_up(size_t{gpu.launch_limit.multiprocessors} * FILLING_WARPS, warps_per_tile);
    const size_t step =
        MIN(MAX(divide_up(PAIRS_PER_LAUNCH / WARP_SLOTS, others.side.block.slot_count), filling),
            divide_up(WARPS_PER_LAUNCH, warps_per_tile));
    for (size_t first = 0; first < tiles; first += step) {
        const size_t count = MIN(tiles - first, step);
        if (first > 0)
            TRY(wait_and_poll(gpu, error));
        sum_up_tiles<<<blocks_for(count * warps_per_tile, WARPS), WARPS * WARP>>>(own, first, count, others,
                                                                                  summary);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

template <bool OF_RUNS, typename Summary>
Status sum_up_both_sides(Gpu &gpu, Side queries, Side members, const Summary &of_queries,
                         const Summary &of_members, Error *error) {
    const Party<OF_RUNS> asking = {queries, members.block.stat.count};
    const Party<OF_RUNS> stored = {members, 1};
    TRY(sum_up_side(gpu, asking, stored, of_queries, error));
    return sum_up_side(gpu, stored, asking, of_members, error);
}

inline Side runs_of(const DeviceBlock &block) {
    return {block_of_runs(&block.view), block.run_offsets.items()};
}

} // namespace
