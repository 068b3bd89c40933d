// What the extras module exports.
#include "gpu/extras/extras.cuh"
#include "query/device/gpu_extras.h"

namespace {

Status scan_by_published_design(Backend *backend, const Job *job, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error)); // for this module's own copy of the CUDA runtime
    TRY(gpu->clear_bounds(backend, *job, &gpu, error));
    switch (job->kernel) {
    case KERNEL_PAIRWISE:
        return scan_pairwise(*gpu, *job, error);
    case KERNEL_STAGED:
        return scan_staged(*gpu, *job, error);
    case KERNEL_SPARSE:
        return scan_sparse(*gpu, *job, error);
    case KERNEL_FUSED:
    case KERNEL_COUNT:
        break;
    }
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "kernel %d is not a published design", job->kernel);
}

} // namespace

extern "C" __attribute__((visibility("default"))) const GpuExtras trajdb_gpu_extras = {
    TRAJDB_VERSION, {gpu_matmul, gpu_sort, gpu_throw_darts}, scan_by_published_design};
