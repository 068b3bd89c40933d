// What the float64 kernels of sts share.
#pragma once

#include "base/array.h"
#include "cpu/kernels/tasks.h"

typedef Doubles Real;
#define REAL_FUNCTION static inline
#define real_sqrt doubles_sqrt
#define real_max doubles_max
#include "query/arithmetic/sts_exact.h"

static inline void add_to_sum(uint64_t *sum, uint64_t more) { // NOLINT(readability-non-const-parameter)
    __atomic_fetch_add(sum, more, __ATOMIC_RELAXED);
}
