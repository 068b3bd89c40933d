#include "query/device/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A module lies beside the program or library that holds this code, and is looked for nowhere else.
static Status find_module(const char *name, char path[PATH_MAX + NAME_MAX], Error *error) {
    static const char IN_THIS_FILE = 0;
    Dl_info ignored;
    struct link_map *self = NULL;
    const bool in_library =
        dladdr1(&IN_THIS_FILE, &ignored, (void **)&self, RTLD_DL_LINKMAP) && self->l_name[0];
    if (!realpath(in_library ? self->l_name : "/proc/self/exe", path))
        return FAIL(error, TRAJDB_NO_GPU, "cannot find the folder of the GPU module: %s", strerror(errno));
    memcpy(strrchr(path, '/') + 1, name, strlen(name) + 1);
    return TRAJDB_OK;
}

Status module_load(const char *name, const char *symbol, const void **exported, Error *error) {
    if (!TRAJDB_HAS_CUDA)
        return FAIL(error, TRAJDB_NO_GPU, "this trajdb was built without CUDA");
    char path[PATH_MAX + NAME_MAX];
    TRY(find_module(name, path, error));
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
