// The kernels with which `trajdb selftest` proves a device. No search uses them.
#pragma once

#include "query/device/backend.h"

// Each kernel runs on the back end's device. `*time_ms` leaves out the copies to and from the device.
typedef struct SelftestKernels {
    // Multiplies two square matrices with `side` rows.
    Status (*matmul)(Backend *backend, const float *a, const float *b, float *product, size_t side,
                     double *time_ms, Error *error);
    Status (*sort)(Backend *backend, int32_t *values, size_t count, double *time_ms, Error *error);
    // Counts how many random points of the unit square lie in the unit circle.
    Status (*throw_darts)(Backend *backend, uint64_t seed, uint64_t darts, uint64_t *hits, double *time_ms,
                          Error *error);
} SelftestKernels;

// These need a back end from cpu_backend_open. The GPU's kernels are in query/device/gpu_extras.h.
extern const SelftestKernels CPU_SELFTEST_KERNELS;
