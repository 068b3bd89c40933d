// The GPU code that an ordinary search does not need: the self-tests and the published designs for sts. It is
// a module of its own, because one of the designs links cuSPARSE, which is large and slow to load.
#pragma once

#include "query/device/selftest_kernels.h"

// The one symbol that the module exports, under the name GPU_EXTRAS_SYMBOL. Its functions need a back end
// from gpu_backend_open.
typedef struct GpuExtras {
    const char *version; // TRAJDB_VERSION
    SelftestKernels selftest;
    // Does what BackendOps.scan does, by the published design that the job names as its kernel.
    Status (*scan)(Backend *backend, const Job *job, Error *error);
} GpuExtras;

#define GPU_EXTRAS_SYMBOL "trajdb_gpu_extras"

#ifndef __cplusplus
Status gpu_extras_load(const GpuExtras **extras, Error *error);

// Scans with the job's kernel, which may be the back end's own or a published design.
Status backend_scan(Backend *backend, const Job *job, Error *error);
#endif
