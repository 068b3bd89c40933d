#include "base/module_path.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

bool module_path(const char *name, char path[PATH_MAX + NAME_MAX]) {
    static const char IN_THIS_FILE = 0;
    Dl_info ignored;
    struct link_map *self = NULL;
    const bool in_library =
        dladdr1(&IN_THIS_FILE, &ignored, (void **)&self, RTLD_DL_LINKMAP) && self->l_name[0];
    if (!realpath(in_library ? self->l_name : "/proc/self/exe", path))
        return false;
    memcpy(strrchr(path, '/') + 1, name, strlen(name) + 1);
    return true;
}
