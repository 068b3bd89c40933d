// Starting the device, and keeping blocks on it.
#include <cstdio>
#include <new>

#include "gpu/gpu.cuh"

namespace {

constexpr size_t MAX_BATCH_QUERIES = 1024;
// Larger tables are no faster.
constexpr size_t MAX_SCRATCH_BYTES = size_t{6} << 30;

constexpr size_t SURVIVOR_BYTES = sizeof(Pair) + sizeof(PairSums) + sizeof(uint64_t);

// Measured on an H100; see docs/performance.md.
constexpr Costs GPU_COSTS = {2.5e-3, 2.8e-4, 5.4e-4, 100, 500, 1, 9e-3, 1e-3, 1.5e5};

__global__ void do_nothing() {
}

// The scratch is in quarters: for the bounds of a batch, its words, its lists of pairs, and tables.
Status share_out_scratch(Gpu &gpu, size_t most_members, Error *error) {
    size_t scratch_bytes = gpu.scratch_cap;
    if (scratch_bytes == 0) {
        size_t free_bytes = 0;
        size_t total_bytes = 0;
        CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
        scratch_bytes = MIN(free_bytes / 2, MAX_SCRATCH_BYTES);
    }
    const size_t fitting = scratch_bytes / 4 / (most_members * sizeof(uint32_t));
    gpu.batch_queries = MAX(MIN(fitting, MAX_BATCH_QUERIES), size_t{1});
    gpu.batch_results = BATCH_RESULTS;
    gpu.batch_terms = scratch_bytes / 4 / Postings::TERM_BYTES;
    gpu.table_bytes = scratch_bytes / 4;
    gpu.most_survivors = MIN(scratch_bytes / 4 / SURVIVOR_BYTES, gpu.batch_queries * most_members);
    TRY(gpu.pairs.reserve(gpu.most_survivors, error));
    return gpu.bounds.reserve(gpu.batch_queries * most_members, error);
}

Status gpu_load(Backend *backend, const Block *blocks, size_t count, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    delete[] gpu->blocks;
    gpu->blocks = new (std::nothrow) DeviceBlock[count];
    if (!gpu->blocks)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    size_t most_members = 1;
    for (size_t i = 0; i < count; i++) {
        TRY(monitor_poll(backend->monitor, error));
        TRY(gpu->blocks[i].upload(blocks[i], error));
        TRY(gpu->blocks[i].compute_offsets(blocks[i].centre, error));
        if (blocks[i].runs.is_filled)
            TRY(gpu->blocks[i].compute_run_offsets(error));
        most_members = MAX(most_members, size_t{blocks[i].stat.count});
    }
    TRY(share_out_scratch(*gpu, most_members, error));
    for (size_t i = 0; i < count; i++)
        if (blocks[i].term_count > 0 || block_repeats_places(&blocks[i]))
            TRY(reserve_tables(*gpu, blocks[i], error));
    return cuda_status(cudaDeviceSynchronize(), error);
}

Status gpu_set_queries(Backend *backend, const Block *queries, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    gpu->postings.forget();
    return gpu->queries.upload(*queries, error);
}

Status scan_fused(Gpu &gpu, const Job &job, Error *error) {
    if (is_distance(job.measure))
        return scan_distances(gpu, job, error);
    return (job.model.through_tables ? scan_through_tables : scan_by_place)(gpu, job, false, error);
}

Status (*const SCANS[KERNEL_COUNT])(Gpu &, const Job &, Error *) = {scan_fused, scan_pairwise, scan_staged,
                                                                    scan_sparse};

Status start_bounds(Backend *backend, const Job &job, Gpu **gpu, Error *error) {
    TRY(gpu_enter(backend, gpu, error));
    const Block &block = (*gpu)->blocks[job.block].view;
    TRY((*gpu)->queries.compute_offsets(block.centre, error));
    return (*gpu)->bounds.fill_with_zeros(size_t{(*gpu)->queries.view.stat.count} * block.stat.count, error);
}

Status gpu_scan(Backend *backend, const Job *job, Error *error) {
    Gpu *gpu = nullptr;
    TRY(start_bounds(backend, *job, &gpu, error));
    return SCANS[job->kernel](*gpu, *job, error);
}

Status gpu_bound(Backend *backend, const Job *job, Error *error) {
    Gpu *gpu = nullptr;
    TRY(start_bounds(backend, *job, &gpu, error));
    if (is_distance(job->measure))
        return bound_distances(*gpu, *job, error);
    return (job->model.through_tables ? scan_through_tables : scan_by_place)(*gpu, *job, true, error);
}

void gpu_close(Backend *backend) {
    Gpu *gpu = nullptr;
    Error ignored; // a device that cannot be entered has nothing left to free
    (void)gpu_enter(backend, &gpu, &ignored);
    delete[] gpu->blocks;

    delete gpu;
}

const BackendOps GPU_OPS = {gpu_close, gpu_load,   gpu_set_queries, gpu_scan,   gpu_bound, gpu_collect,
                            gpu_score, gpu_select, gpu_refine,      gpu_matmul, gpu_sort,  gpu_throw_darts};

Status find_device(uint32_t index, Error *error) {
    int driver_version = 0;
    CUDA_TRY(cudaDriverGetVersion(&driver_version));
    if (driver_version == 0)
        return FAIL(error, TRAJDB_NO_GPU, "no NVIDIA driver is installed");
    int count = 0;
    const cudaError_t code = cudaGetDeviceCount(&count);
    if (code == cudaErrorNoDevice)
        return FAIL(error, TRAJDB_NO_GPU, "CUDA finds no GPU");
    CUDA_TRY(code);
    if (index >= static_cast<uint32_t>(count))
        return FAIL(error, TRAJDB_NO_GPU, "there is no gpu:%u; CUDA finds %d, counted from 0", index, count);
    return TRAJDB_OK;
}

Status gpu_open(uint32_t index, size_t scratch_bytes, Backend **backend, Error *error) {
    TRY(find_device(index, error));
    const int device = static_cast<int>(index);
    cudaDeviceProp properties = {};
    cudaFuncAttributes attributes = {};
    CUDA_TRY(cudaSetDevice(device));
    CUDA_TRY(cudaGetDeviceProperties(&properties, device));
    CUDA_TRY(cudaFuncGetAttributes(&attributes, do_nothing)); // fails if no code was built for this GPU

    Gpu *gpu = new (std::nothrow) Gpu();
    if (!gpu)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    gpu->ops = &GPU_OPS;
    gpu->is_gpu = true;
    gpu->costs = GPU_COSTS;
    gpu->device = device;
    gpu->multiprocessors = static_cast<unsigned>(properties.multiProcessorCount);
    gpu->scratch_cap = scratch_bytes;
    (void)snprintf(gpu->name, sizeof gpu->name, "%.100s", properties.name);
    *backend = gpu;
    return TRAJDB_OK;
}

} // namespace

extern "C" __attribute__((visibility("default")))
const GpuModule trajdb_gpu_module = {TRAJDB_VERSION, gpu_open};
