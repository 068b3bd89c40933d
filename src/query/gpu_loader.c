// The CUDA code is a separate module, so that trajdb starts fast, and at all, where CUDA is missing.
#include <dlfcn.h>
#include <string.h>

#include "query/backend.h"

#ifdef TRAJDB_GPU_MODULE

Status gpu_backend_open(uint32_t index, size_t scratch_bytes, Backend **backend, Error *error) {
    // The loader reads $ORIGIN as the folder of this program or library. CUDA cannot be unloaded safely, so
    // the module stays.
    void *library = dlopen("$ORIGIN/" TRAJDB_GPU_MODULE, RTLD_NOW | RTLD_LOCAL);
    const GpuModule *module = library ? dlsym(library, GPU_MODULE_SYMBOL) : NULL;
    if (!module)
        return FAIL(error, TRAJDB_NO_GPU, "cannot load the GPU module: %s", dlerror());
    if (strcmp(module->version, TRAJDB_VERSION) != 0)
        return FAIL(error, TRAJDB_GPU_ERROR, "%s is from trajdb %s, not %s; reinstall trajdb",
                    TRAJDB_GPU_MODULE, module->version, TRAJDB_VERSION);
    return module->open(index, scratch_bytes, backend, error);
}

#else

Status gpu_backend_open(uint32_t index, size_t scratch_bytes, Backend **backend, Error *error) {
    (void)index, (void)scratch_bytes, (void)backend;
    return FAIL(error, TRAJDB_NO_GPU, "this trajdb was built without CUDA");
}

#endif
