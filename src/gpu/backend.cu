// Starting the device, and keeping blocks on it.
#include <cstdio>
#include <new>

#include "gpu/gpu.cuh"

namespace {

constexpr size_t MAX_BATCH_QUERIES = 1024;
// Larger tables are no faster.
constexpr size_t MAX_SCRATCH_BYTES = size_t{4} << 30;

__global__ void offset_places(Block block, Vector3 centre, float4 *offsets) {
    const size_t place = thread_number();
    if (place < block.place_count)
        offsets[place] = make_float4(
            static_cast<float>(block.x[place] - centre.x), static_cast<float>(block.y[place] - centre.y),
            static_cast<float>(block.z[place] - centre.z), __uint_as_float(block.place_vector[place]));
}

// A quarter of the scratch is for the bounds of a batch, and the rest for tables.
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
    gpu.table_bytes = scratch_bytes / 4 * 3;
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
        most_members = MAX(most_members, size_t{blocks[i].stat.count});
    }
    TRY(share_out_scratch(*gpu, most_members, error));
    for (size_t i = 0; i < count; i++)
        if (blocks[i].term_count > 0)
            TRY(reserve_tables(*gpu, blocks[i], error));
    return cuda_status(cudaDeviceSynchronize(), error);
}

Status gpu_set_queries(Backend *backend, const Block *queries, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    return gpu->queries.upload(*queries, error);
}

Status gpu_scan(Backend *backend, const Job *job, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    const DeviceBlock &block = gpu->blocks[job->block];
    TRY(gpu->queries.compute_offsets(block.view.centre, error));
    TRY(gpu->bounds.fill_with_zeros(size_t{gpu->queries.view.stat.count} * block.view.stat.count, error));
    return (job->model.with_words ? scan_through_tables : scan_by_place)(*gpu, block, job->model.bound,
                                                                         error);
}

void gpu_close(Backend *backend) {
    Gpu *gpu = nullptr;
    Error ignored; // a device that cannot be entered has nothing left to free
    (void)gpu_enter(backend, &gpu, &ignored);
    delete[] gpu->blocks;
    ARRAY_FREE(gpu->host_strip_ends);
    delete gpu;
}

const BackendOps GPU_OPS = {gpu_close,  gpu_load,   gpu_set_queries, gpu_scan,       gpu_select,
                            gpu_refine, gpu_matmul, gpu_sort,        gpu_throw_darts};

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
    CUDA_TRY(cudaFuncGetAttributes(&attributes, offset_places)); // fails if no code was built for this GPU

    Gpu *gpu = new (std::nothrow) Gpu();
    if (!gpu)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    gpu->ops = &GPU_OPS;
    gpu->is_gpu = true;
    gpu->device = device;
    gpu->scratch_cap = scratch_bytes;
    (void)snprintf(gpu->name, sizeof gpu->name, "%.100s", properties.name);
    *backend = gpu;
    return TRAJDB_OK;
}

} // namespace

Status DeviceBlock::upload(const Block &block, Error *error) {
    TRY(memory.upload(block.memory, block.memory_bytes, error));
    host = &block;
    view = block;
    block_lay_out(&view, memory.items());
    return TRAJDB_OK;
}

Status DeviceBlock::compute_offsets(Vector3 centre, Error *error) {
    TRY(offsets.reserve(view.place_count, error));
    offset_places<<<blocks_for(view.place_count), THREADS>>>(view, centre, offsets.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

extern "C" __attribute__((visibility("default")))
const GpuModule trajdb_gpu_module = {TRAJDB_VERSION, gpu_open};
