#include "query/device/gpu_extras.h"

#include "query/device/module.h"

Status gpu_extras_load(const GpuExtras **extras, Error *error) {
    static const void *_Atomic loaded;
    const void *exported = loaded;
    if (!exported)
        TRY(module_load("libtrajdb_gpu_extras.so", GPU_EXTRAS_SYMBOL, &exported, error));
    loaded = exported;
    *extras = exported;
    return TRAJDB_OK;
}

Status backend_scan(Backend *backend, const Job *job, Error *error) {
    if (job->kernel == KERNEL_FUSED)
        return backend->ops->scan(backend, job, error);
    const GpuExtras *extras = NULL;
    TRY(gpu_extras_load(&extras, error));
    return extras->scan(backend, job, error);
}
