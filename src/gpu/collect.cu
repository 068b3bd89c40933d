// Lists the pairs that pruning leaves.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "gpu/gpu.cuh"

namespace {

constexpr unsigned THREAD_MEMBERS = 16;

// A thread block takes some members for one window, and claims room in the list once.
__global__ void __launch_bounds__(THREADS)
    collect_pairs(StatInfoTable queries, StatInfoTable members, const uint32_t *bounds,
                  const KeyWindow *windows, Pair *pairs, size_t room, Survivors *total) {
    using BlockScan = cub::BlockScan<uint32_t, THREADS>;
    using BlockReduce = cub::BlockReduce<uint32_t, THREADS>;
    __shared__ BlockScan::TempStorage scan_storage;
    __shared__ BlockReduce::TempStorage reduce_storage;
    __shared__ uint64_t first_of_block;

    const KeyWindow window = windows[blockIdx.y];
    const uint32_t least = max(least_bound_above(window.floor), 1U);
    const uint32_t first_member = blockIdx.x * THREADS * THREAD_MEMBERS + threadIdx.x;
    uint32_t own_bounds[THREAD_MEMBERS];
#pragma unroll
    for (unsigned i = 0; i < THREAD_MEMBERS; i++) {
        const uint32_t member = first_member + i * THREADS;
        own_bounds[i] = member < members.count ? bounds[size_t{window.query} * members.count + member] : 0;
    }
    uint32_t kept = 0; // a bit for each of the thread's members
    uint32_t points = 0;
#pragma unroll
    for (unsigned i = 0; i < THREAD_MEMBERS; i++) {
        const uint32_t member = first_member + i * THREADS;
        if (own_bounds[i] >= least &&
            window_holds(&window, bound_key(own_bounds[i], members.trajectory[member]))) {
            kept |= 1U << i;
            points += members.point_count[member];
        }
    }

    uint32_t before = 0;
    uint32_t count = 0;
    BlockScan(scan_storage).ExclusiveSum(static_cast<uint32_t>(__popc(kept)), before, count);
    points = BlockReduce(reduce_storage).Sum(points);
    if (threadIdx.x == 0 && count > 0) {
        first_of_block = atomicAdd(reinterpret_cast<unsigned long long *>(&total->pairs), count);
        atomicAdd(reinterpret_cast<unsigned long long *>(&total->point_pairs),
                  uint64_t{points} * queries.point_count[window.query]);
    }
    __syncthreads();
    for (; kept != 0 && first_of_block + count <= room; kept &= kept - 1)
        pairs[first_of_block + before++] = {window.query,
                                            first_member + (__ffs(static_cast<int>(kept)) - 1) * THREADS};
}

} // namespace

Status gpu_collect(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                   Survivors *survivors, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter_job(backend, *job, &gpu, error));
    const StatInfoTable &members = gpu->block->view.stat;
    const size_t room = MIN(gpu->most_survivors, window_count * members.count);
    TRY(send_windows(*gpu, windows, window_count, error));
    TRY(gpu->pairs.reserve(room, error));
    TRY(gpu->survivors.fill_with_zeros(1, error));
    const dim3 grid(blocks_for(members.count, size_t{THREADS} * THREAD_MEMBERS),
                    static_cast<unsigned>(window_count));
    collect_pairs<<<grid, THREADS>>>(gpu->queries.view.stat, members, gpu->bounds.items(),
                                     gpu->windows.items(), gpu->pairs.items(), room, gpu->survivors.items());
    CHECK_LAUNCH();
    return gpu->survivors.download(survivors, 1, error);
}
