// The float64 kernel. A warp takes a strip of one trajectory of a pair, a point for each thread, and streams
// the other trajectory past it. So a long pair spreads over the whole device, and needs no scratch.
#include "gpu/gpu.cuh"

using Real = double;
#define REAL_FUNCTION __device__ inline
#define real_sqrt sqrt
#define real_max fmax
#include "query/sts_exact.h"

namespace {

constexpr unsigned REFINE_THREADS = 128;
// Between launches the search can be interrupted.
constexpr uint64_t STRIPS_PER_LAUNCH = 1 << 20;

struct Vector {
    const uint32_t *word;
    const double *weight;
    uint32_t length;
};

__device__ Vector vector_at(const Block &block, uint32_t place) {
    const uint32_t vector = block.place_vector[place];
    const uint32_t first = block.first_term[vector];
    return {block.term_word + first, block.term_weight + first, block.first_term[vector + 1] - first};
}

__device__ double dot(Vector a, Vector b) {
    double sum = 0;
    for (uint32_t i = 0, j = 0; i < a.length && j < b.length;) {
        const uint32_t a_word = a.word[i];
        const uint32_t b_word = b.word[j];
        if (a_word == b_word)
            sum += a.weight[i] * b.weight[j];
        i += a_word <= b_word;
        j += b_word <= a_word;
    }
    return sum;
}

// The best similarity of a place of `own` to any point of a trajectory of `others`.
__device__ double best_similarity(const StsModel &model, const Block &own, uint32_t place,
                                  const Block &others, uint32_t other) {
    const uint32_t *other_place = others.slot_place + others.stat.first_slot[other];
    const uint32_t other_count = others.stat.point_count[other];
    const RealPoint here = {own.x[place], own.y[place], own.z[place]};
    const auto position = [&](uint32_t there) {
        return Vector3{others.x[there], others.y[there], others.z[there]};
    };
    if (!model.exact.pair_by_pair) {
        double least = INFINITY;
#pragma unroll 4
        for (uint32_t j = 0; j < other_count; j++)
            least = fmin(least, exact_chord_squared(here, position(other_place[j])));
        return exact_closeness(&model.exact, least);
    }
    const Vector words = vector_at(own, place);
    double best = 0;
    for (uint32_t j = 0; j < other_count; j++) {
        const uint32_t there = other_place[j];
        best = fmax(best, exact_similarity(&model.exact, here, position(there),
                                           dot(words, vector_at(others, there))));
    }
    return best;
}

// Adds the strip's part of one side's sum.
__device__ void add_strip(const StsModel &model, const Block &own, uint32_t trajectory, uint32_t strip,
                          const Block &others, uint32_t other, uint64_t *sum) {
    const uint32_t point = strip * WARP + threadIdx.x % WARP;
    const uint32_t point_count = own.stat.point_count[trajectory];
    unsigned long long fixed = 0;
    if (point < point_count) {
        const uint32_t place = own.slot_place[own.stat.first_slot[trajectory] + point];
        fixed = exact_fixed(best_similarity(model, own, place, others, other), exact_unit(point_count));
    }
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        fixed += __shfl_down_sync(ALL_LANES, fixed, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(reinterpret_cast<unsigned long long *>(sum), fixed);
}

// Strips are numbered through all pairs; a pair has its query's first, then its member's.
__global__ void __launch_bounds__(REFINE_THREADS)
    refine_strips(Block queries, Block block, StsModel model, const Pair *pairs, const uint64_t *strip_ends,
                  size_t pair_count, uint64_t first_strip, uint64_t end_strip, PairSums *sums) {
    const uint64_t number = first_strip + thread_number() / WARP;
    if (number >= end_strip)
        return;
    size_t index = 0;
    for (size_t high = pair_count - 1; index < high;) {
        const size_t middle = (index + high) / 2;
        if (strip_ends[middle] <= number)
            index = middle + 1;
        else
            high = middle;
    }
    const Pair pair = pairs[index];
    const auto strip = static_cast<uint32_t>(number - (index == 0 ? 0 : strip_ends[index - 1]));
    const uint32_t query_strips = (queries.stat.point_count[pair.query] + WARP - 1) / WARP;
    if (strip < query_strips)
        add_strip(model, queries, pair.query, strip, block, pair.member, &sums[index].query);
    else
        add_strip(model, block, pair.member, strip - query_strips, queries, pair.query, &sums[index].member);
}

} // namespace

Status gpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                  Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    const DeviceBlock &block = gpu->blocks[job->block];
    TRY(ARRAY_RESIZE(gpu->host_strip_ends, count, error));
    uint64_t strips = 0;
    for (size_t i = 0; i < count; i++) {
        strips += divide_up(gpu->queries.host->stat.point_count[pairs[i].query], WARP) +
                  divide_up(block.host->stat.point_count[pairs[i].member], WARP);
        gpu->host_strip_ends.items[i] = strips;
    }
    TRY(gpu->pairs.upload(pairs, count, error));
    TRY(gpu->strip_ends.upload(gpu->host_strip_ends.items, count, error));
    TRY(gpu->sums.fill_with_zeros(count, error));
    for (uint64_t first = 0; first < strips; first += STRIPS_PER_LAUNCH) {
        const uint64_t end = MIN(first + STRIPS_PER_LAUNCH, strips);
        refine_strips<<<blocks_for(end - first, REFINE_THREADS / WARP), REFINE_THREADS>>>(
            gpu->queries.view, block.view, job->model, gpu->pairs.items(), gpu->strip_ends.items(), count,
            first, end, gpu->sums.items());
        CHECK_LAUNCH();
        CUDA_TRY(cudaDeviceSynchronize());
        TRY(monitor_poll(backend->monitor, error));
    }
    return gpu->sums.download(sums, count, error);
}
