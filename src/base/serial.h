// Numbers that tell one thing, or one state of a thing, from every other in the process.
#pragma once

#include <stdint.h>

// It is never 0.
uint64_t new_serial(void);
