// Starts the GPU back end, and remembers which process did so.
#include <unistd.h>

#include "query/device/backend.h"
#include "query/device/module.h"

// The process that started CUDA, or 0.
static _Atomic pid_t starting_process;

bool gpu_is_inherited(void) {
    return starting_process != 0 && starting_process != getpid();
}

static Status load_module(const GpuModule **module, Error *error) {
    if (gpu_is_inherited())
        return FAIL(error, TRAJDB_NO_GPU, "this process was forked after its parent had started CUDA");
    const void *exported = NULL;
    TRY(module_load("libtrajdb_gpu.so", GPU_MODULE_SYMBOL, &exported, error));
    *module = exported;
    return TRAJDB_OK;
}

Status gpu_backend_open(GpuRequest request, Backend **backend, Error *error) {
    const GpuModule *module = NULL;
    TRY(load_module(&module, error));
    const Status status = module->open(request, backend, error);
    if (status != TRAJDB_NO_GPU)
        starting_process = getpid();
    if (status == TRAJDB_OK)
        (*backend)->walk_index = cpu_index_walker();
    return status;
}

uint32_t gpu_count(void) {
    const GpuModule *module = NULL;
    Error ignored;
    const uint32_t count = load_module(&module, &ignored) == TRAJDB_OK ? module->count() : 0;
    if (count > 0)
        starting_process = getpid();
    return count;
}
