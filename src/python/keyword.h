// The keyword argument that stands for an option.
#pragma once

#include <string.h>

// A name that Python reserves gets an underscore, which python/trajdb/_options.py takes off again.
static inline const char *python_keyword_for(const char *option) {
    return strcmp(option, "for") == 0 ? "for_" : option;
}
