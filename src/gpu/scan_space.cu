// The scan by place alone. It compares squared chords and takes one root for each point. Each half of a score
// is a launch of its own, with the roles swapped, so that no minimum ever leaves its register.
#include "gpu/gpu.cuh"
#include "gpu/lanes.cuh"

namespace {

constexpr unsigned WARP_SLOTS = WARP * LANE_SLOTS;
constexpr unsigned WARPS = 4;
constexpr unsigned OTHERS_PER_WARP = 8;

// About 50 ms on an H100. Between launches the search can be interrupted.
constexpr size_t PAIRS_PER_LAUNCH = size_t{1} << 37;
constexpr size_t WARPS_PER_LAUNCH = size_t{1} << 30;

// Queries or members. A trajectory's index times `stride` is its part of an index into the bounds.
struct Side {
    Block block;
    const float4 *offsets;
    size_t stride;
};

// A warp holds a tile of the own side's slots, and streams a few of the other side's trajectories past them.
__global__ void __launch_bounds__(WARPS *WARP)
    bound_half(Side own, size_t first_tile, size_t tiles, Side others, StsBound bound, uint32_t *bounds) {
    __shared__ float4 staged_by_warp[WARPS][WARP];
    float4 *staged = staged_by_warp[threadIdx.x / WARP];
    const unsigned thread = threadIdx.x % WARP;
    const size_t warp = thread_number() / WARP;
    const size_t first_other = warp / tiles * OTHERS_PER_WARP;
    const size_t first_slot = (first_tile + warp % tiles) * WARP_SLOTS + size_t{thread} * LANE_SLOTS;
    const Lane<WARP> lane(own.block, first_slot, own.block.slot_count);
    float3 points[LANE_SLOTS];
    load_lane(points, own.block, own.offsets, first_slot, lane.owner);

    const size_t end_other = min(first_other + OTHERS_PER_WARP, size_t{others.block.stat.count});
    for (size_t other = first_other; other < end_other; other++) {
        float least[LANE_SLOTS];
#pragma unroll
        for (float &square : least)
            square = INFINITY;
        const uint32_t end_slot = others.block.stat.first_slot[other + 1];
        for (uint32_t start = others.block.stat.first_slot[other]; start < end_slot; start += WARP) {
            const float4 fetched =
                others.offsets[others.block.slot_place[start + thread]]; // perhaps a spare slot
            __syncwarp();
            staged[thread] = fetched;
            __syncwarp();
            for (uint32_t j = 0; j < min(end_slot - start, WARP); j += LANE_SLOTS) {
#pragma unroll
                for (unsigned k = 0; k < LANE_SLOTS; k++) {
                    const float4 point = staged[j + k];
#pragma unroll
                    for (unsigned i = 0; i < LANE_SLOTS; i++)
                        least[i] = fminf(least[i], chord_squared(points[i], point));
                }
            }
        }
        uint32_t levels[LANE_SLOTS];
#pragma unroll
        for (unsigned i = 0; i < LANE_SLOTS; i++)
            levels[i] = level_of(bound, least[i], 0);
        lane.add_to_bound(levels, true, bounds, lane.owner * own.stride + other * others.stride);
    }
}

static_assert(SPARE_SLOTS >= WARP, "a warp stages a whole run of slots");

Status add_half(Gpu &gpu, const Side &own, const Side &others, const StsBound &bound, Error *error) {
    const size_t tiles = divide_up(own.block.slot_count, WARP_SLOTS);
    const size_t warps_per_tile = divide_up(others.block.stat.count, OTHERS_PER_WARP);
    const size_t step = MIN(divide_up(PAIRS_PER_LAUNCH / WARP_SLOTS, others.block.slot_count),
                            divide_up(WARPS_PER_LAUNCH, warps_per_tile));
    for (size_t first = 0; first < tiles; first += step) {
        const size_t count = MIN(tiles - first, step);
        if (first > 0)
            CUDA_TRY(cudaDeviceSynchronize());
        TRY(monitor_poll(gpu.monitor, error));
        bound_half<<<blocks_for(count * warps_per_tile, WARPS), WARPS * WARP>>>(own, first, count, others,
                                                                                bound, gpu.bounds.items());
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

} // namespace

Status scan_by_place(Gpu &gpu, const DeviceBlock &block, const StsBound &bound, Error *error) {
    const Side queries = {gpu.queries.view, gpu.queries.offsets.items(), block.view.stat.count};
    const Side members = {block.view, block.offsets.items(), 1};
    TRY(add_half(gpu, queries, members, bound, error));
    return add_half(gpu, members, queries, bound, error);
}
