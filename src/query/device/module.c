#include "query/device/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/module_path.h"

Status module_load(const char *name, const char *symbol, const void **exported, Error *error) {
    if (!TRAJDB_HAS_CUDA)
        return FAIL(error, TRAJDB_NO_GPU, "this trajdb was built without CUDA");
    char path[PATH_MAX + NAME_MAX];
    if (!module_path(name, path))
        return FAIL(error, TRAJDB_NO_GPU, "cannot find the folder of the GPU module: %s", strerror(errno));
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL); // for good: CUDA cannot be unloaded safely
    const char *const *version = library ? dlsym(library, symbol) : NULL;
    // With NVIDIA's driver running, there is a GPU that the user would expect to be used.
    if (!version) {
        const Status status = access("/dev/nvidiactl", F_OK) == 0 ? TRAJDB_GPU_ERROR : TRAJDB_NO_GPU;
        return FAIL(error, status, "cannot load the GPU module: %s", dlerror());
    }
    if (strcmp(*version, TRAJDB_VERSION) != 0)
        return FAIL(error, TRAJDB_GPU_ERROR, "%s is from trajdb %s, not %s; reinstall trajdb", path, *version,
                    TRAJDB_VERSION);
    *exported = version;
    return TRAJDB_OK;
}
