// The CUDA code is in modules that are loaded on demand, so that trajdb starts fast, and starts at all, where
// CUDA is missing.
#pragma once

#include "base/error.h"

// Loads the file with this name from the library's own folder, for good, and finds a symbol in it. The symbol
// must be a struct that begins with the module's TRAJDB_VERSION. Fails with TRAJDB_NO_GPU or
// TRAJDB_GPU_ERROR.
Status module_load(const char *name, const char *symbol, const void **exported, Error *error);
