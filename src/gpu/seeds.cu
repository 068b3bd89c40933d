// Finds seeds, which need only be good, not the best. The summaries are dealt out to teams in the order of
// the tree, so similar summaries land in different teams. Each team has a winner for each query, and the best
// winners are the seeds.
#include "gpu/gpu.cuh"
#include "gpu/per_box.cuh"

#include "query/index/grades.h"

namespace {

constexpr unsigned TEAMS = 2 * MOST_SWEPT_SEEDS; // one for each thread of a block
constexpr unsigned TILE_QUERIES = 16;
constexpr size_t BLOCKS_PER_MULTIPROCESSOR = 4;
// About 10 ms on an H100. Between launches the search can be interrupted.
constexpr size_t COMPARISONS_PER_LAUNCH = size_t{1} << 32;

// The squared gap in ticks, as in compare_outlines.
template <bool WITH_ENDS> __device__ float unlikeness(const float *ours, const float *theirs) {
    float face = 0;
    float first = 0;
    float last = 0;
    UNROLLED
    for (unsigned i = 0; i < (WITH_ENDS ? OUTLINE_SIZE : OUTLINE_FIRST); i++) {
        const float gap = ours[i] - theirs[i];
        if (i < OUTLINE_FIRST)
            face = fmaxf(face, fabsf(gap));
        else if (i < OUTLINE_LAST)
            first = fmaf(gap, gap, first);
        else
            last = fmaf(gap, gap, last);
    }
    return WITH_ENDS ? fmaxf(face * face, fmaxf(first, last)) : face * face;
}

// `winners` is [query][team], and starts at 0. A winner is higher the more alike it is, and has the number of
// its summary in its lower half. The blocks that have the same queries share the summaries.
template <bool WITH_ENDS>
__global__ void __launch_bounds__(TEAMS)
    find_winners(Sweep sweep, size_t first_query, size_t end_query, unsigned long long *winners) {
    alignas(16) __shared__ float outlines[TILE_QUERIES][OUTLINE_SIZE];
    __shared__ KeyWindow windows[TILE_QUERIES];
    first_query += size_t{blockIdx.y} * TILE_QUERIES;
    if (threadIdx.x < TILE_QUERIES) {
        const size_t query = min(first_query + threadIdx.x, end_query - 1);
        const Probe probe = probe_for(sweep.gauge, sweep.queries + query);
        memcpy(outlines[threadIdx.x], probe.outline, sizeof probe.outline);
        windows[threadIdx.x] = sweep.windows[query];
    }
    __syncthreads();
    float least[TILE_QUERIES];
    uint32_t winner[TILE_QUERIES] = {};
    UNROLLED
    for (float &value : least)
        value = INFINITY;
    for (size_t position = thread_number(); position < sweep.summary_count;
         position += size_t{gridDim.x} * TEAMS) {
        const auto number = static_cast<uint32_t>(summary_in_order(sweep, position));
        const uint32_t track = sweep.summary_track[number];
        const Ranges own = ranges_of(sweep.summaries + number);
        UNROLLED
        for (unsigned i = 0; i < TILE_QUERIES; i++) {
            const float value = unlikeness<WITH_ENDS>(outlines[i], own.least);
            if (value < least[i] && window_admits(&windows[i], track)) {
                least[i] = value;
                winner[i] = number;
            }
        }
    }
    UNROLLED
    for (unsigned i = 0; i < TILE_QUERIES; i++)
        if (first_query + i < end_query && least[i] < INFINITY)
            atomicMax(winners + (first_query + i) * TEAMS + threadIdx.x,
                      static_cast<unsigned long long>(~__float_as_uint(least[i])) << 32 | winner[i]);
}

// A thread block ranks the winners of one query, and gives the best `count` their keys. The keys start at 0.
__global__ void __launch_bounds__(TEAMS)
    pick_seeds(Sweep sweep, const unsigned long long *winners, size_t count, RankKey *seeds) {
    __shared__ unsigned long long rivals[TEAMS];
    const unsigned long long own = rivals[threadIdx.x] = winners[thread_number()];
    __syncthreads();
    unsigned rank = 0;
    for (const unsigned long long rival : rivals)
        rank += rival > own;
    if (own == 0 || rank >= count)
        return;
    const auto number = static_cast<uint32_t>(own);
    const Probe probe = probe_for(sweep.gauge, sweep.queries + blockIdx.x);
    seeds[blockIdx.x * count + rank] =
        rank_key(grade_by_boxes(&probe, sweep.summaries + number), sweep.summary_track[number]);
}

} // namespace

Status gpu_sweep_for_seeds(Backend *backend, const Sweep *sweep, Gauge likeness, size_t count,
                           SweptKeys *keys, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    SweepSpace &space = gpu->sweeping;
    const size_t queries = sweep->query_count;
    Sweep on_device = {};
    TRY(send_sweep(*gpu, *sweep, &on_device, error));
    TRY(space.winners.fill_with_zeros(queries * TEAMS, error));
    TRY(space.grouped_keys.fill_with_zeros(queries * count, error));
    const auto kernel =
        pairs_the_ends(likeness.distance.recurrence) ? find_winners<true> : find_winners<false>;
    const size_t step = round_up(COMPARISONS_PER_LAUNCH / sweep->summary_count + 1, TILE_QUERIES);
    for (size_t first = 0; first < queries; first += step) {
        const size_t end = MIN(first + step, queries);
        if (first > 0)
            TRY(wait_and_poll(*gpu, error));
        const unsigned tiles = blocks_for(end - first, TILE_QUERIES);
        const unsigned sharing =
            blocks_for(gpu->launch_limit.multiprocessors * BLOCKS_PER_MULTIPROCESSOR, tiles);
        const dim3 grid(MIN(sharing, blocks_for(sweep->summary_count, TEAMS)), tiles);
        kernel<<<grid, TEAMS>>>(on_device, first, end, space.winners.items());
        CHECK_LAUNCH();
    }
    pick_seeds<<<static_cast<unsigned>(queries), TEAMS>>>(on_device, space.winners.items(), count,
                                                          space.grouped_keys.items());
    CHECK_LAUNCH();
    TRY(reserve_swept_keys(*gpu, queries, queries * count, keys, error));
    for (size_t query = 0; query <= queries; query++)
        gpu->swept_starts.items()[query] = static_cast<uint32_t>(query * count);
    return space.grouped_keys.download(keys->keys, queries * count, error);
}
