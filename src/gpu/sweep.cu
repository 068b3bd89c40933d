// Grades every summary for every query. A thread holds one summary, and a few queries pass by it.
// Neighbouring threads hold similar summaries, so a whole warp mostly drops a query after the first grade.
#include "gpu/gpu.cuh"
#include "gpu/per_box.cuh"

#include "query/index/grades.h"

namespace {

constexpr unsigned SWEEP_THREADS = 128;
constexpr unsigned TILE_QUERIES = 32;
// About 30 ms on an H100 where every pair needs its boxes. Between launches the search can be interrupted.
constexpr size_t GRADES_PER_LAUNCH = size_t{1} << 29;

struct KeyList {
    FoundKey *keys;
    size_t room;
    unsigned long long *found;
    uint32_t *found_by_query;
};

// `sweep` has the device's pointers.
__global__ void __launch_bounds__(SWEEP_THREADS)
    sweep_tiles(Sweep sweep, size_t first_query, size_t end_query, KeyList list) {
    __shared__ Probe probes[TILE_QUERIES];
    __shared__ KeyWindow windows[TILE_QUERIES];
    first_query += size_t{blockIdx.y} * TILE_QUERIES;
    const size_t count = min(end_query - first_query, size_t{TILE_QUERIES});
    if (threadIdx.x < count) {
        probes[threadIdx.x] = probe_for(sweep.gauge, sweep.queries + first_query + threadIdx.x);
        windows[threadIdx.x] = sweep.windows[first_query + threadIdx.x];
    }
    __syncthreads();
    if (thread_number() >= sweep.summary_count)
        return;
    const size_t own = thread_number() < sweep.ordered_count ? sweep.order[thread_number()] : thread_number();
    const uint32_t track = sweep.summary_track[own];
    const Summary summary = sweep.summaries[own];
    for (size_t i = 0; i < count; i++) {
        if (!window_admits(&windows[i], track))
            continue;
        const uint32_t first = first_grade(&probes[i], &summary);
        if (rank_key(first, track) <= windows[i].floor)
            continue;
        const RankKey key = rank_key(min(first, second_grade(&probes[i], &summary)), track);
        if (!window_holds(&windows[i], key))
            continue;
        const unsigned long long number = atomicAdd(list.found, 1);
        const auto query = static_cast<uint32_t>(first_query + i);
        if (number < list.room)
            list.keys[number] = {key, query, atomicAdd(list.found_by_query + query, 1)};
    }
}

__global__ void group_by_query(const FoundKey *keys, size_t count, const uint32_t *starts, RankKey *grouped) {
    if (thread_number() >= count)
        return;
    const FoundKey found = keys[thread_number()];
    grouped[starts[found.query] + found.number] = found.key;
}

Status download_keys(SweepSpace &space, size_t query_count, size_t count, SweptKeys *keys, Error *error) {
    TRY(ARRAY_RESIZE(keys->keys, count, error));
    TRY(ARRAY_RESIZE(keys->starts, query_count + 1, error));
    uint32_t *starts = keys->starts.items;
    starts[0] = 0;
    TRY(space.tallies.download(starts + 1, query_count, error));
    for (size_t query = 0; query < query_count; query++)
        starts[query + 1] += starts[query];
    if (count == 0)
        return TRAJDB_OK;
    TRY(space.tallies.upload(starts, query_count, error));
    TRY(space.grouped_keys.reserve(count, error));
    group_by_query<<<blocks_for(count, SWEEP_THREADS), SWEEP_THREADS>>>(
        space.keys.items(), count, space.tallies.items(), space.grouped_keys.items());
    CHECK_LAUNCH();
    return space.grouped_keys.download(keys->keys.items, count, error);
}

Status update_copies(SweepSpace &space, const Sweep &sweep, Error *error) {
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
    return space.queries.upload(sweep.queries, sweep.query_count, error);
}

} // namespace

Status gpu_sweep(Backend *backend, const Sweep *sweep, SweptKeys *keys, uint64_t *found, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    SweepSpace &space = gpu->sweeping;
    TRY(update_copies(space, *sweep, error));
    TRY(gpu->windows.upload(sweep->windows, sweep->query_count, error));
    TRY(space.keys.reserve(gpu->most_swept, error));
    TRY(space.found.fill_with_zeros(1, error));
    TRY(space.tallies.fill_with_zeros(sweep->query_count, error));
    Sweep on_device = *sweep;
    on_device.order = space.order.items();
    on_device.summaries = space.summaries.items();
    on_device.summary_track = space.summary_track.items();
    on_device.queries = space.queries.items();
    on_device.windows = gpu->windows.items();
    const size_t step = round_up(GRADES_PER_LAUNCH / sweep->summary_count + 1, TILE_QUERIES);
    for (size_t first = 0; first < sweep->query_count; first += step) {
        const size_t end = MIN(first + step, sweep->query_count);
        if (first > 0)
            TRY(wait_and_poll(*gpu, error));
        const dim3 grid(blocks_for(sweep->summary_count, SWEEP_THREADS),
                        blocks_for(end - first, TILE_QUERIES));
        sweep_tiles<<<grid, SWEEP_THREADS>>>(
            on_device, first, end,
            {space.keys.items(), gpu->most_swept, space.found.items(), space.tallies.items()});
        CHECK_LAUNCH();
    }
    unsigned long long count = 0;
    TRY(space.found.download(&count, 1, error));
    *found = count;
    return count > gpu->most_swept ? TRAJDB_OK : download_keys(space, sweep->query_count, count, keys, error);
}
