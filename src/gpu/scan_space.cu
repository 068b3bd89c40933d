// The scan of sts by place alone, of points or, for a coarse bound, of the balls round runs of them.
#include "gpu/nearest.cuh"

namespace {

template <bool OF_RUNS> struct Levels {
    using Value = uint32_t;
    StsBound bound;
    uint32_t *bounds;

    __device__ uint32_t of(float least, float radius, uint32_t points) const {
        const float gap = fmaxf(least - radius, 0);
        return level_of(bound, OF_RUNS ? gap * gap : least, 0) * points;
    }

    __device__ static uint32_t add(uint32_t a, uint32_t b) {
        return a + b;
    }

    __device__ float weight_for(uint32_t point_count) const {
        return bound_per_level(bound.one, point_count);
    }

    __device__ void commit(size_t index, uint32_t levels, float per_level) const {
        atomicAdd(bounds + index, bound_summand(static_cast<float>(levels), per_level));
    }
};

template <bool OF_RUNS>
Status add_halves(Gpu &gpu, const Job &job, Side queries, Side members, Error *error) {
    const Levels<OF_RUNS> levels = {job.model.fine, gpu.bounds.items()};
    return sum_up_both_sides<OF_RUNS>(gpu, queries, members, levels, levels, error);
}

} // namespace

Status scan_by_place(Gpu &gpu, const Job &job, bool is_coarse, Error *error) {
    const DeviceBlock &block = *gpu.block;
    if (!is_coarse)
        return add_halves<false>(gpu, job, gpu.queries.side(), block.side(), error);
    TRY(gpu.queries.compute_run_offsets(error));
    return add_halves<true>(gpu, job, runs_of(gpu.queries), runs_of(block), error);
}
