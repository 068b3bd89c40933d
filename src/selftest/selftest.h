// The self-tests: each makes a problem, has a back end solve it, and checks the answer independently.
#pragma once

#include "query/device/selftest_kernels.h"

typedef struct SelftestRun {
    Backend *tested;
    const SelftestKernels *kernels; // of the tested device
    Backend *yardstick;             // one CPU thread, which the speed-up is measured against
    uint64_t size, seed;
} SelftestRun;

// Fills `error`, `tolerance`, `time_ms` and `speedup` of the result.
typedef Status (*SelftestFunction)(const SelftestRun *run, trajdb_selftest_result *result, Error *error);

typedef struct Selftest {
    const char *name;
    SelftestFunction run;
    const char *size_counts; // what a size is a number of
    uint64_t cpu_size, gpu_size, largest_size;
} Selftest;

enum { SELFTEST_COUNT = 4 };

extern const Selftest SELFTESTS[SELFTEST_COUNT];
