#include "ingest/gdal_module.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "base/module_path.h"

Status gdal_module_load(const GdalModule **module, Error *error) {
    char path[PATH_MAX + NAME_MAX];
    if (!module_path("libtrajdb_gdal.so", path) || access(path, F_OK) != 0)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "GDAL, which this trajdb was built without; install libgdal-dev and then trajdb again");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *module = library ? dlsym(library, "trajdb_gdal_module") : NULL;
    if (!*module)
        return FAIL(error, TRAJDB_BAD_INPUT, "GDAL, which cannot be loaded (%s); install it", dlerror());
    if (strcmp((*module)->version, TRAJDB_VERSION) != 0)
        return FAIL(error, TRAJDB_BAD_INPUT, "GDAL, but %s is from trajdb %s; reinstall trajdb", path,
                    (*module)->version);
    return TRAJDB_OK;
}
