// What both scans share: a thread holds one lane of eight slots in registers, and bounds similarities as
// query/sts.h sets out.
#pragma once

#include "gpu/cuda_support.cuh"
#include "query/sts.h"

constexpr uint32_t NO_OWNER = 0xFFFFFFFF;

// Whose slots a thread holds. WIDTH neighbouring threads hold neighbouring lanes, and combine their results.
template <unsigned WIDTH> struct Lane {
    uint32_t owner = NO_OWNER;
    uint32_t points = 0; // that are not padding
    float per_level = 0;
    uint32_t followers = 0; // the threads after this one with the same owner
    bool leads = false;     // it is the first with its owner

    // Slots from `end_slot` on have no owner.
    __device__ Lane(const Block &block, size_t first_slot, size_t end_slot) {
        if (first_slot >= end_slot)
            return;
        owner = block.lane_owner[first_slot / LANE_SLOTS];
        const uint32_t before = static_cast<uint32_t>(first_slot) - block.stat.first_slot[owner];
        const uint32_t point_count = block.stat.point_count[owner];
        const uint32_t position = threadIdx.x % WIDTH;
        const uint32_t slots_left = min(block.stat.first_slot[owner + 1], static_cast<uint32_t>(end_slot)) -
                                    static_cast<uint32_t>(first_slot);
        points = min(point_count - before, uint32_t{LANE_SLOTS});
        per_level = bound_per_level(point_count);
        followers = min(slots_left / LANE_SLOTS - 1, WIDTH - 1 - position);
        leads = position == 0 || before == 0;
    }

    // Gives each leading thread the combined values of its owner's threads. The whole warp must call it.
    template <typename Combine> __device__ uint32_t reduce(uint32_t value, Combine combine) const {
#pragma unroll
        for (unsigned distance = 1; distance < WIDTH; distance *= 2) {
            const uint32_t later = __shfl_down_sync(ALL_LANES, value, distance, WIDTH);
            if (distance <= followers)
                value = combine(value, later);
        }
        return value;
    }

    // Adds the best levels of the lane's points to a bound. The whole warp must call it.
    __device__ void add_to_bound(const uint32_t (&levels)[LANE_SLOTS], bool wanted, uint32_t *bounds,
                                 size_t index) const {
        uint32_t sum = 0;
#pragma unroll
        for (unsigned i = 0; i < LANE_SLOTS; i++)
            sum += i < points ? levels[i] : 0;
        sum = reduce(sum, [](uint32_t a, uint32_t b) { return a + b; });
        if (leads && wanted && sum > 0)
            atomicAdd(&bounds[index], bound_share(static_cast<float>(sum), per_level));
    }
};

// A lane with no owner takes the block's first slots.
__device__ inline void load_lane(float3 (&points)[LANE_SLOTS], const Block &block, const float4 *offsets,
                                 size_t first_slot, uint32_t owner) {
#pragma unroll
    for (unsigned i = 0; i < LANE_SLOTS; i++) {
        const float4 offset = offsets[block.slot_place[(owner == NO_OWNER ? 0 : first_slot) + i]];
        points[i] = make_float3(offset.x, offset.y, offset.z);
    }
}

__device__ inline float chord_squared(float3 a, float4 b) {
    const float dx = a.x - b.x;
    const float dy = a.y - b.y;
    const float dz = a.z - b.z;
    return fmaf(dx, dx, fmaf(dy, dy, dz * dz));
}

__device__ inline uint32_t level_of(const StsBound &bound, float square, float dot) {
    float chord = 0; // NOLINT(misc-const-correctness): the asm writes it
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(chord) : "f"(square));
    const float series = fmaf(square, fmaf(square, bound.arc5, bound.arc3), bound.arc1);
    const float nearness = __saturatef(fmaf(-chord, series, bound.top));
    const float level = fminf(fmaf(nearness, bound.space, dot * bound.text), LEVEL_ONE);
    // Adding 2^23, rounding up, leaves the ceiling in the low bits, at a quarter of a conversion's cost.
    return __float_as_uint(__fadd_ru(level, 0x1p23F)) & 0xFFFF;
}
