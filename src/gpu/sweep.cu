// Finds the keys in the queries' windows. The summaries are taken in the order of the tree, in clusters of
// one for each thread of a warp. A warp grades a cluster's ranges for 32 queries at once, and then grades the
// cluster's summaries for only those queries that the ranges leave.
#include "gpu/gpu.cuh"
#include "gpu/per_box.cuh"

#include "query/index/grades.h"

namespace {

constexpr unsigned SWEEP_THREADS = 128;
constexpr unsigned TILE_QUERIES = WARP;
constexpr size_t BLOCKS_PER_MULTIPROCESSOR = 32; // of a launch, since some take far longer than others
// About 30 ms on an H100 where every pair needs its boxes. Between launches the search can be interrupted.
constexpr size_t GRADES_PER_LAUNCH = size_t{1} << 29;

struct KeyList {
    FoundKey *keys;
    size_t room;
    unsigned long long *found;
    uint32_t *found_by_query;
};

// In the kernels, `sweep` has the device's pointers.
__global__ void find_cluster_ranges(Sweep sweep, Ranges *clusters) {
    const size_t first = thread_number() * WARP;
    if (first >= sweep.summary_count)
        return;
    Ranges ranges = ranges_of(sweep.summaries + summary_in_order(sweep, first));
    for (size_t position = first + 1; position < min(first + WARP, sweep.summary_count); position++) {
        const Ranges more = ranges_of(sweep.summaries + summary_in_order(sweep, position));
        for (unsigned i = 0; i < OUTLINE_SIZE; i++) {
            ranges.least[i] = fminf(ranges.least[i], more.least[i]);
            ranges.most[i] = fmaxf(ranges.most[i], more.most[i]);
        }
        ranges.fewest_points = min(ranges.fewest_points, more.fewest_points);
        ranges.most_points = max(ranges.most_points, more.most_points);
    }
    clusters[thread_number()] = ranges;
}

__device__ void list_if_in_window(const Probe &probe, const KeyWindow &window, const Summary &summary,
                                  uint32_t track, KeyList list) {
    if (!window_admits(&window, track))
        return;
    const uint32_t first = first_grade(&probe, &summary);
    if (rank_key(first, track) <= window.floor)
        return;
    const RankKey key = rank_key(min(first, second_grade(&probe, &summary)), track);
    if (!window_holds(&window, key))
        return;
    const unsigned long long number = atomicAdd(list.found, 1);
    if (number < list.room)
        list.keys[number] = {key, window.query, atomicAdd(list.found_by_query + window.query, 1)};
}

// The thread blocks that have the same queries share the clusters.
__global__ void __launch_bounds__(SWEEP_THREADS)
    sweep_tiles(Sweep sweep, const Ranges *clusters, size_t first_query, size_t end_query, KeyList list) {
    __shared__ Probe probes[TILE_QUERIES];
    __shared__ KeyWindow windows[TILE_QUERIES];
    first_query += size_t{blockIdx.y} * TILE_QUERIES;
    const size_t count = min(end_query - first_query, size_t{TILE_QUERIES});
    if (threadIdx.x < count) {
        probes[threadIdx.x] = probe_for(sweep.gauge, sweep.queries + first_query + threadIdx.x);
        windows[threadIdx.x] = sweep.windows[first_query + threadIdx.x];
    }
    __syncthreads();
    const unsigned thread = threadIdx.x % WARP;
    for (size_t position = thread_number(); position - thread < sweep.summary_count;
         position += size_t{gridDim.x} * SWEEP_THREADS) {
        const bool has_hope =
            thread < count && rank_key(grade_by_outline(&probes[thread], clusters + position / WARP), 0) >
                                  windows[thread].floor;
        unsigned hopeful = __ballot_sync(ALL_LANES, has_hope);
        if (hopeful == 0 || position >= sweep.summary_count)
            continue;
        const size_t own = summary_in_order(sweep, position);
        const uint32_t track = sweep.summary_track[own];
        const Summary summary = sweep.summaries[own];
        for (; hopeful != 0; hopeful &= hopeful - 1) {
            const int i = __ffs(static_cast<int>(hopeful)) - 1;
            list_if_in_window(probes[i], windows[i], summary, track, list);
        }
    }
}

__global__ void group_by_query(const FoundKey *keys, size_t count, const uint32_t *starts, RankKey *grouped) {
    if (thread_number() >= count)
        return;
    const FoundKey found = keys[thread_number()];
    grouped[starts[found.query] + found.number] = found.key;
}

Status download_keys(Gpu &gpu, size_t query_count, size_t count, SweptKeys *keys, Error *error) {
    SweepSpace &space = gpu.sweeping;
    TRY(reserve_swept_keys(gpu, query_count, count, keys, error));
    uint32_t *starts = gpu.swept_starts.items();
    starts[0] = 0;
    TRY(space.tallies.download(starts + 1, query_count, error));
    for (size_t query = 0; query < query_count; query++)
        starts[query + 1] += starts[query];
    if (count == 0)
        return TRAJDB_OK;
    TRY(space.tallies.upload(starts, query_count, error));
    group_by_query<<<blocks_for(count, SWEEP_THREADS), SWEEP_THREADS>>>(
        space.keys.items(), count, space.tallies.items(), space.grouped_keys.items());
    CHECK_LAUNCH();
    return space.grouped_keys.download(keys->keys, count, error);
}

} // namespace

Status reserve_swept_keys(Gpu &gpu, size_t query_count, size_t key_count, SweptKeys *keys, Error *error) {
    constexpr size_t LEAST_QUERIES = 1 << 14;
    TRY(gpu.swept_keys.reserve(MAX(key_count, LEAST_ARRAY_BYTES / sizeof(RankKey)), error));
    TRY(gpu.swept_starts.reserve(MAX(query_count, LEAST_QUERIES) + 1, error));
    *keys = {gpu.swept_keys.items(), gpu.swept_starts.items()};
    return TRAJDB_OK;
}

Status send_sweep(Gpu &gpu, const Sweep &sweep, Sweep *on_device, Error *error) {
    SweepSpace &space = gpu.sweeping;
    const size_t kept = space.summary_serial == sweep.summary_serial ? space.summary_count : 0;
    if (kept < sweep.summary_count)
        TRY(space.summaries.upload_rest(sweep.summaries, kept, sweep.summary_count, error));
    if (kept == 0 || space.ordered_count != sweep.ordered_count)
        TRY(space.order.upload(sweep.order, sweep.ordered_count, error));
    space.ordered_count = sweep.ordered_count;
    space.summary_count = sweep.summary_count;
    space.summary_serial = sweep.summary_serial;
    if (space.mask_serial != sweep.mask_serial)
        TRY(space.summary_track.upload(sweep.summary_track, sweep.summary_count, error));
    space.mask_serial = sweep.mask_serial;
    TRY(space.queries.upload(sweep.queries, sweep.query_count, error));
    TRY(send_windows(gpu, sweep.windows, sweep.query_count, error));
    *on_device = sweep;
    on_device->order = space.order.items();
    on_device->summaries = space.summaries.items();
    on_device->summary_track = space.summary_track.items();
    on_device->queries = space.queries.items();
    on_device->windows = gpu.windows.items();
    return TRAJDB_OK;
}

Status gpu_sweep(Backend *backend, const Sweep *sweep, SweptKeys *keys, uint64_t *found, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    SweepSpace &space = gpu->sweeping;
    Sweep on_device = {};
    TRY(send_sweep(*gpu, *sweep, &on_device, error));
    TRY(space.keys.reserve(gpu->most_swept, error));
    TRY(space.grouped_keys.reserve(gpu->most_swept, error));
    TRY(space.found.fill_with_zeros(1, error));
    TRY(space.tallies.fill_with_zeros(sweep->query_count, error));
    const size_t cluster_count = divide_up(sweep->summary_count, WARP);
    TRY(space.clusters.reserve(cluster_count, error));
    find_cluster_ranges<<<blocks_for(cluster_count, WARP), WARP>>>(on_device, space.clusters.items());
    CHECK_LAUNCH();
    const size_t step = round_up(GRADES_PER_LAUNCH / sweep->summary_count + 1, TILE_QUERIES);
    for (size_t first = 0; first < sweep->query_count; first += step) {
        const size_t end = MIN(first + step, sweep->query_count);
        if (first > 0)
            TRY(wait_and_poll(*gpu, error));
        const unsigned tiles = blocks_for(end - first, TILE_QUERIES);
        const unsigned sharing =
            blocks_for(gpu->launch_limit.multiprocessors * BLOCKS_PER_MULTIPROCESSOR, tiles);
        const dim3 grid(MIN(sharing, blocks_for(sweep->summary_count, SWEEP_THREADS)), tiles);
        sweep_tiles<<<grid, SWEEP_THREADS>>>(
            on_device, space.clusters.items(), first, end,
            {space.keys.items(), gpu->most_swept, space.found.items(), space.tallies.items()});
        CHECK_LAUNCH();
    }
    unsigned long long count = 0;
    TRY(space.found.download(&count, 1, error));
    *found = count;
    return count > gpu->most_swept ? TRAJDB_OK : download_keys(*gpu, sweep->query_count, count, keys, error);
}
