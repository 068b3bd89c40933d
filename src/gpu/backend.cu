// Starting the device, and passing each step to the kernels that the strategy names.
#include <cstdio>
#include <new>

#include "gpu/gpu.cuh"

namespace {

// Measured on an H100; see docs/performance.md.
constexpr Costs gpu_costs() {
    Costs costs = {};
    costs.level_fill_ns = 2.5e-3;
    costs.level_lookup_ns = 2.8e-4;
    costs.level_setup_slots = 100;
    costs.chord_ns = 5.4e-4;
    costs.place_setup_slots = 500;
    costs.tighten_pair_ns = 1;
    costs.tighten_with_words_ns = 9e-3;
    costs.tighten_by_place_ns = 1e-3;
    costs.round_ns = 1.5e5;
    return costs;
}

constexpr Capabilities gpu_capabilities() {
    Capabilities can = {};
    can.works_in_background = true;
    can.tightens_long_pairs = true;
    can.has_published_designs = true;
    can.needs_warm_up = true;
    return can;
}

__global__ void do_nothing() {
}

Status clear_bounds(Backend *backend, const Job &job, Gpu **gpu, Error *error) {
    TRY(gpu_enter_job(backend, job, gpu, error));
    const Block &block = (*gpu)->block->view;
    TRY((*gpu)->queries.compute_offsets(block.centre, error));
    return (*gpu)->bounds.fill_with_zeros(size_t{(*gpu)->queries.view.stat.count} * block.stat.count, error);
}

Status gpu_scan(Backend *backend, const Job *job, Error *error) {
    Gpu *gpu = nullptr;
    TRY(clear_bounds(backend, *job, &gpu, error));
    switch (job->strategy.scan) {
    case SCAN_BY_LEVELS:
        return scan_by_levels(*gpu, *job, error);
    case SCAN_BY_PLACE:
        return scan_by_place(*gpu, *job, error);
    case SCAN_BY_CELLS:
        return scan_distances(*gpu, *job, error);
    }
    __builtin_unreachable();
}

Status gpu_bound(Backend *backend, const Job *job, Error *error) {
    Gpu *gpu = nullptr;
    TRY(clear_bounds(backend, *job, &gpu, error));
    return bound_by_groups(*gpu, *job, error);
}

void gpu_close(Backend *backend) {
    gpu_unload(backend);
    delete static_cast<Gpu *>(backend);
    current_budget = nullptr;
}

const BackendOps GPU_OPS = {gpu_close,          gpu_load,           gpu_release,      gpu_unload,
                            gpu_set_queries,    gpu_expect_queries, gpu_fill_queries, gpu_sweep_for_seeds,
                            gpu_sweep,          gpu_scan,           gpu_bound,        gpu_collect,
                            gpu_tighten,        gpu_tighten_listed, gpu_select,       gpu_refine,
                            gpu_make_shortlists};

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

uint32_t count_devices() {
    int count = 0;
    Error ignored;
    return cuda_status(cudaGetDeviceCount(&count), &ignored) == TRAJDB_OK ? static_cast<uint32_t>(count) : 0;
}

Status find_launch_limit(GpuRequest request, LaunchLimit *limit, Error *error) {
    const int device = static_cast<int>(request.index);
    int multiprocessors = 0;
    int float64_slowdown = 0;
    int has_watchdog = 0;
    CUDA_TRY(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_TRY(cudaDeviceGetAttribute(&float64_slowdown, cudaDevAttrSingleToDoublePrecisionPerfRatio, device));
    CUDA_TRY(cudaDeviceGetAttribute(&has_watchdog, cudaDevAttrKernelExecTimeout, device));
    const uint64_t cycles = has_watchdog ? WATCHED_LAUNCH_CYCLES : USUAL_LAUNCH_CYCLES;
    *limit = {request.launch_cycles > 0 ? request.launch_cycles : cycles,
              static_cast<uint32_t>(multiprocessors), static_cast<uint32_t>(float64_slowdown),
              has_watchdog || request.launch_cycles > 0};
    return TRAJDB_OK;
}

Status gpu_open(GpuRequest request, Backend **backend, Error *error) {
    TRY(find_device(request.index, error));
    const int device = static_cast<int>(request.index);
    cudaDeviceProp properties = {};
    cudaFuncAttributes attributes = {};
    CUDA_TRY(cudaSetDevice(device));
    CUDA_TRY(cudaGetDeviceProperties(&properties, device));
    CUDA_TRY(cudaFuncGetAttributes(&attributes, do_nothing)); // fails if no code was built for this GPU

    std::unique_ptr<Gpu> gpu(new (std::nothrow) Gpu());
    if (!gpu)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    gpu->ops = &GPU_OPS;
    gpu->clear_bounds = clear_bounds;
    gpu->device = "gpu";
    gpu->can = gpu_capabilities();
    gpu->costs = gpu_costs();
    gpu->request = request;
    TRY(find_launch_limit(request, &gpu->launch_limit, error));
    for (OwnedStream &owned : gpu->set_streams) {
        cudaStream_t stream = nullptr;
        CUDA_TRY(cudaStreamCreate(&stream));
        owned.reset(stream);
    }
    cudaStream_t stream = nullptr;
    CUDA_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    gpu->expected_stream.reset(stream);
    TRY(set_budget(*gpu, error));
    (void)snprintf(gpu->name, sizeof gpu->name, "%.100s", properties.name);
    *backend = gpu.release();
    return TRAJDB_OK;
}

} // namespace

extern "C" __attribute__((visibility("default")))
const GpuModule trajdb_gpu_module = {TRAJDB_VERSION, count_devices, gpu_open};
