// Brings a batch of queries to the device, from the host or from the device's own copies of the blocks.
#include "gpu/gpu.cuh"

namespace {

constexpr unsigned FILL_THREADS = 128;

// A thread block fills one query, if the query's seat is in the block `source`, which has this number.
__global__ void __launch_bounds__(FILL_THREADS)
    fill_from_block(const __grid_constant__ Block queries, const Seat *seats,
                    const __grid_constant__ Block source, uint32_t number, bool reverses) {
    const uint32_t query = blockIdx.x;
    if (seats[query].block != number)
        return;
    const uint32_t *places = source.slot_place + source.stat.first_slot[seats[query].member];
    const uint32_t start = queries.stat.first_slot[query];
    const uint32_t points = queries.stat.point_count[query];
    for (uint32_t slot = start + threadIdx.x; slot < queries.stat.first_slot[query + 1];
         slot += FILL_THREADS) {
        const uint32_t point = min(slot - start, points - 1);
        const Vector3 unit = place_at(&source, places[reverses ? points - 1 - point : point]);
        queries.x[slot] = unit.x;
        queries.y[slot] = unit.y;
        queries.z[slot] = unit.z;
        queries.slot_place[slot] = start + point;
        queries.bundle_owner[slot / BUNDLE_SLOTS] = query;
    }
    __syncthreads();
    const uint32_t first_run = queries.runs.first_slot[query];
    for (uint32_t slot = first_run + threadIdx.x; slot < queries.runs.first_slot[query + 1];
         slot += FILL_THREADS) {
        const uint32_t point = min(slot - first_run, runs_for(points) - 1) * RUN_POINTS;
        fill_run(&queries, slot, queries.slot_place + start + point,
                 min(points - point, uint32_t{RUN_POINTS}));
    }
}

} // namespace

Status gpu_set_queries(Backend *backend, const Block *queries, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    gpu->postings.forget();
    if (std::exchange(gpu->expected_serial, 0) != queries->serial)
        return gpu->queries.upload(*queries, error);
    // The present batch's memory takes the next expected batch, so no kernel may still be reading it.
    CUDA_TRY(cudaDeviceSynchronize());
    gpu->queries.memory = std::move(gpu->expected_queries);
    gpu->queries.attach(*queries, gpu->queries.memory.items());
    return TRAJDB_OK;
}

// A tight budget has room for only one batch.
Status gpu_expect_queries(Backend *backend, const Block *queries, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    gpu->expected_serial = 0;
    if (gpu->is_tight)
        return TRAJDB_OK;
    const size_t bytes = block_copied_bytes(queries, queries->runs.is_filled);
    TRY(gpu->expected_queries.reserve(bytes, error));
    CUDA_TRY(cudaMemcpyAsync(gpu->expected_queries.items(), queries->memory, bytes, cudaMemcpyHostToDevice,
                             gpu->expected_stream.get()));
    CUDA_TRY(cudaStreamSynchronize(gpu->expected_stream.get()));
    gpu->expected_serial = queries->serial;
    return TRAJDB_OK;
}

Status gpu_fill_queries(Backend *backend, const Block *queries, const Seat *seats, Direction facing,
                        Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    gpu->postings.forget();
    const uint32_t count = queries->stat.count;
    TRY(gpu->queries.upload_hollow(*queries, error));
    TRY(gpu->query_seats.upload(seats, count, error));
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    for (const Seat *seat = seats; seat < seats + count; seat++) {
        first = MIN(first, seat->block);
        last = MAX(last, seat->block);
    }
    for (uint32_t number = first; number <= last; number++) {
        fill_from_block<<<count, FILL_THREADS>>>(gpu->queries.view, gpu->query_seats.items(),
                                                 gpu->resident[number].view, number,
                                                 facing == DIRECTION_OPPOSITE);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}
