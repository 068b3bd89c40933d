// Coarse bounds on distances, from the balls round runs of points.
#include "gpu/nearest.cuh"

namespace {

// What each run of a side contributes to that side's limit. The recurrence is a constant, because choosing at
// run time takes registers that the kernel needs to overlap its square roots.
template <Recurrence RECURRENCE> struct Contributions {
    using Value = float;
    DistanceModel model;
    float *totals;

    __device__ float of(float apart, float radius, uint32_t points) const {
        return run_contribution(&model, RECURRENCE, apart, radius, points);
    }

    __device__ float add(float a, float b) const {
        return add_contribution(RECURRENCE, a, b);
    }

    __device__ static float weight_for(uint32_t /*point_count*/) {
        return 1;
    }

    // Floats that are not negative are in the order of their bits.
    __device__ void commit(size_t index, float value, float /*weight*/) const {
        if (takes_the_worst(RECURRENCE))
            atomicMax(reinterpret_cast<unsigned *>(totals + index), __float_as_uint(value));
        else
            atomicAdd(totals + index, value);
    }
};

// `bounds` comes in with the queries' limits, as floats.
__global__ void combine_limits(Block queries, Block members, DistanceModel model, const float *member_limits,
                               uint32_t *bounds) {
    const size_t member = thread_number();
    if (member >= members.stat.count)
        return;
    const size_t index = size_t{blockIdx.y} * members.stat.count + member;
    bounds[index] = coarse_distance_bound(
        &model, {__uint_as_float(bounds[index]), queries.stat.point_count[blockIdx.y]},
        {member_limits[index], members.stat.point_count[member]}, ends_of(&queries, blockIdx.y),
        ends_of(&members, static_cast<uint32_t>(member)));
}

} // namespace

Status bound_distances(Gpu &gpu, const Job &job, Error *error) {
    const DeviceBlock &block = *gpu.block;
    const StatInfoTable &members = block.view.stat;
    const uint32_t queries = gpu.queries.view.stat.count;
    TRY(gpu.queries.compute_run_offsets(error));
    TRY(gpu.scratch.fill_with_zeros(size_t{queries} * members.count * sizeof(float), error));
    float *query_limits = reinterpret_cast<float *>(gpu.bounds.items());
    float *member_limits = reinterpret_cast<float *>(gpu.scratch.items());
#define SUM_UP(recurrence)                                                                                   \
    case recurrence:                                                                                         \
        TRY(sum_up_both_sides<true>(gpu, runs_of(gpu.queries), runs_of(block),                               \
                                    Contributions<recurrence>{job.distance, query_limits},                   \
                                    Contributions<recurrence>{job.distance, member_limits}, error));         \
        break;
    switch (job.distance.recurrence) { EACH_RECURRENCE(SUM_UP) }
    combine_limits<<<dim3(blocks_for(members.count), queries), THREADS>>>(
        gpu.queries.view, block.view, job.distance, member_limits, gpu.bounds.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
