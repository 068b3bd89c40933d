// The scan of sts by place alone. For each point of a trajectory it finds the nearest of another's, and sums
// their levels for each pair of trajectories. Each side is a launch of its own, with the roles swapped, so
// that no minimum ever leaves its register.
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

// Queries or members.
struct Party {
    Side side;
    size_t stride; // a trajectory's index times this is its part of an index into the bounds
};

// A thread holds one bundle of slots. Neighbouring threads with the same owner combine their sums.
struct Bundle {
    float4 slots[BUNDLE_SLOTS];
    uint32_t owner = 0;
    uint32_t points_left = 0; // of the owner, from this bundle on
    float per_level = 0;
    uint32_t followers = 0; // the threads after this one with the same owner
    bool leads = false;     // it is the first with its owner

    // A bundle past the last takes the block's first slots, and counts for nothing.
    __device__ Bundle(const Side &side, size_t first_slot, const StsBound &bound) {
        const Block &block = side.block;
#pragma unroll
        for (unsigned i = 0; i < BUNDLE_SLOTS; i++)
            slots[i] = side.offset_at((first_slot < block.slot_count ? first_slot : 0) + i);
        if (first_slot >= block.slot_count)
            return;
        owner = block.bundle_owner[first_slot / BUNDLE_SLOTS];
        const uint32_t before = static_cast<uint32_t>(first_slot) - block.stat.first_slot[owner];
        const uint32_t slots_left = block.stat.first_slot[owner + 1] - static_cast<uint32_t>(first_slot);
        points_left = block.stat.point_count[owner] - before;
        per_level = bound_per_level(bound.one, block.stat.point_count[owner]);
        followers = min(slots_left / BUNDLE_SLOTS - 1, WARP - 1 - threadIdx.x % WARP);
        leads = threadIdx.x % WARP == 0 || before == 0;
    }

    // The whole warp must call it.
    __device__ void sum_up(const StsBound &bound, const float (&least)[BUNDLE_SLOTS],
                           uint32_t *pair_bound) const {
        uint32_t sum = 0;
#pragma unroll
        for (unsigned i = 0; i < BUNDLE_SLOTS; i++)
            sum += i < points_left ? level_of(bound, least[i], 0) : 0;
#pragma unroll
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            const uint32_t later = __shfl_down_sync(ALL_LANES, sum, distance);
            sum += distance <= followers ? later : 0;
        }
        if (leads && sum > 0)
            atomicAdd(pair_bound, bound_summand(static_cast<float>(sum), per_level));
    }
};

// A warp holds a tile of the own side's slots, and streams a few of the other side's trajectories past them.
__global__ void __launch_bounds__(WARPS *WARP)
    sum_up_tiles(Party own, size_t first_tile, size_t tiles, Party others, StsBound bound, uint32_t *bounds) {
    __shared__ float4 staged_by_warp[WARPS][WARP];
    float4 *staged = staged_by_warp[threadIdx.x / WARP];
    const unsigned thread = threadIdx.x % WARP;
    const size_t warp = thread_number() / WARP;
    const size_t first_other = warp / tiles * OTHERS_PER_WARP;
    const Bundle bundle(own.side, (first_tile + warp % tiles) * WARP_SLOTS + size_t{thread} * BUNDLE_SLOTS,
                        bound);

    const StatInfoTable &stat = others.side.block.stat;
    for (size_t other = first_other; other < min(first_other + OTHERS_PER_WARP, size_t{stat.count});
         other++) {
        float least[BUNDLE_SLOTS];
#pragma unroll
        for (float &square : least)
            square = INFINITY;
        const uint32_t end_slot = stat.first_slot[other] + stat.length[other];
        for (uint32_t start = stat.first_slot[other]; start < end_slot; start += WARP) {
            const float4 fetched = others.side.offset_at(start + thread); // perhaps a spare slot
            __syncwarp();
            staged[thread] = fetched;
            __syncwarp();
            for (uint32_t j = 0; j < min(end_slot - start, WARP); j += BUNDLE_SLOTS) {
#pragma unroll
                for (unsigned k = 0; k < BUNDLE_SLOTS; k++) {
                    const float4 point = staged[j + k];
#pragma unroll
                    for (unsigned i = 0; i < BUNDLE_SLOTS; i++)
                        least[i] = fminf(least[i], chord_squared(bundle.slots[i], point));
                }
            }
        }
        bundle.sum_up(bound, least, bounds + bundle.owner * own.stride + other * others.stride);
    }
}

static_assert(SPARE_SLOTS >= WARP, "a warp stages a slot for each of its threads");

Status sum_up_side(Gpu &gpu, const Job &job, const Party &own, const Party &others, Error *error) {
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
        sum_up_tiles<<<blocks_for(count * warps_per_tile, WARPS), WARPS * WARP>>>(
            own, first, count, others, job.model.fine, gpu.bounds.items());
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

} // namespace

Status scan_by_place(Gpu &gpu, const Job &job, Error *error) {
    const Party asking = {gpu.queries.side(), gpu.block->view.stat.count};
    const Party stored = {gpu.block->side(), 1};
    TRY(sum_up_side(gpu, job, asking, stored, error));
    return sum_up_side(gpu, job, stored, asking, error);
}
