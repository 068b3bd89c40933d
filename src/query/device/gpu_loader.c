// The CUDA code is a separate module, so that trajdb starts fast, and at all, where CUDA is missing.
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "query/device/backend.h"

// The process that started CUDA, or 0.
static _Atomic pid_t starting_process;

bool gpu_is_inherited(void) {
    return starting_process != 0 && starting_process != getpid();
}

#ifdef TRAJDB_GPU_MODULE

static const char MODULE_NAME[] = TRAJDB_GPU_MODULE;

// The module lies beside the program or library that holds this code, and is looked for nowhere else.
static Status find_module(char path[PATH_MAX + sizeof MODULE_NAME], Error *error) {
    Dl_info ignored;
    struct link_map *self = NULL;
    const bool in_library =
        dladdr1(MODULE_NAME, &ignored, (void **)&self, RTLD_DL_LINKMAP) && self->l_name[0];
    if (!realpath(in_library ? self->l_name : "/proc/self/exe", path))
        return FAIL(error, TRAJDB_NO_GPU, "cannot find the folder of the GPU module: %s", strerror(errno));
    memcpy(strrchr(path, '/') + 1, MODULE_NAME, sizeof MODULE_NAME);
    return TRAJDB_OK;
}

static Status load_module(const GpuModule **loaded, Error *error) {
    if (gpu_is_inherited())
        return FAIL(error, TRAJDB_NO_GPU, "this process was forked after its parent had started CUDA");
    char path[PATH_MAX + sizeof MODULE_NAME];
    TRY(find_module(path, error));
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL); // for good: CUDA cannot be unloaded safely
    const GpuModule *module = library ? dlsym(library, GPU_MODULE_SYMBOL) : NULL;
    // With NVIDIA's driver running, there is a GPU that the user would expect to be used.
    if (!module) {
        const Status status = access("/dev/nvidiactl", F_OK) == 0 ? TRAJDB_GPU_ERROR : TRAJDB_NO_GPU;
        return FAIL(error, status, "cannot load the GPU module: %s", dlerror());
    }
    if (strcmp(module->version, TRAJDB_VERSION) != 0)
        return FAIL(error, TRAJDB_GPU_ERROR, "%s is from trajdb %s, not %s; reinstall trajdb", path,
                    module->version, TRAJDB_VERSION);
    *loaded = module;
    return TRAJDB_OK;
}

#else

static Status load_module(const GpuModule **loaded, Error *error) {
    (void)loaded;
    return FAIL(error, TRAJDB_NO_GPU, "this trajdb was built without CUDA");
}

#endif

Status gpu_backend_open(GpuRequest request, Backend **backend, Error *error) {
    const GpuModule *module = NULL;
    TRY(load_module(&module, error));
    const Status status = module->open(request, backend, error);
    if (status != TRAJDB_NO_GPU)
        starting_process = getpid();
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
