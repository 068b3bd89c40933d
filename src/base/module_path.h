// Optional parts of trajdb are modules, which are loaded on demand.
#pragma once

#include <limits.h>
#include <stdbool.h>

// A module lies beside the program or library that holds this code, and is looked for nowhere else. Returns
// false with errno set if that folder cannot be found.
bool module_path(const char *name, char path[PATH_MAX + NAME_MAX]);
