// What a device does for queries and self-tests. A back end sees packed blocks and nothing of the database.
//
// A batch of queries meets one block at a time, in three steps: `scan` bounds every score from above in
// float32, `select` hands over the best bounds, and `refine` gives chosen pairs their float64 scores.
#pragma once

#include "base/pool.h"
#include "query/sts.h"

// The queries of set_queries against a loaded block.
typedef struct Job {
    size_t block;
    StsModel model;
} Job;

// The keys of one query that lie strictly between two others.
typedef struct KeyWindow {
    uint32_t query;
    RankKey floor, ceiling;
} KeyWindow;

// Indexes into the StatInfoTables of the queries and of the block.
typedef struct Pair {
    uint32_t query, member;
} Pair;

typedef struct Backend Backend;

typedef struct BackendOps {
    void (*close)(Backend *backend);

    // Replaces the loaded blocks, which must stay alive and in place, and sets `batch_queries`.
    Status (*load)(Backend *backend, const Block *blocks, size_t count, Error *error);

    // At most `batch_queries` queries, which must stay alive while they are used.
    Status (*set_queries)(Backend *backend, const Block *queries, Error *error);

    // Leaves a bound for each query and each member of the block on the device.
    Status (*scan)(Backend *backend, const Job *job, Error *error);

    // For window w, writes the best `limit` bound_keys of the last scan that lie in it, or all if there are
    // fewer, in any order from keys[w * limit], and their number to counts[w].
    Status (*select)(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                     uint32_t limit, RankKey *keys, uint32_t *counts, Error *error);

    // The same bits on every back end.
    Status (*refine)(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                     Error *error);

    // The self-tests. `*time_ms` leaves out copies to and from the device.
    Status (*matmul)(Backend *backend, const float *a, const float *b, float *product, size_t side,
                     double *time_ms, Error *error);
    Status (*sort)(Backend *backend, int32_t *values, size_t count, double *time_ms, Error *error);
    // Counts how many random points of the unit square lie in the unit circle.
    Status (*throw_darts)(Backend *backend, uint64_t seed, uint64_t darts, uint64_t *hits, double *time_ms,
                          Error *error);
} BackendOps;

struct Backend {
    const BackendOps *ops;
    bool is_gpu;
    char name[128];
    size_t batch_queries;

    // The caller lends these for the length of each call.
    Pool *pool;
    Monitor *monitor;
};

// ---- The CPU ----

// `instructions` is "avx512", "avx2" or "baseline"; NULL for the best that this CPU has.
// Fails with TRAJDB_NOT_FOUND if the CPU or the build lacks them.
Status cpu_backend_open(const char *instructions, Backend **backend, Error *error);

// ---- The GPU ----

// Loads the GPU module and starts the device. `scratch_bytes` caps the tables of a scan; 0 chooses from the
// free memory. Fails with TRAJDB_NO_GPU or TRAJDB_GPU_ERROR, and the bare reason as the message.
Status gpu_backend_open(uint32_t index, size_t scratch_bytes, Backend **backend, Error *error);

// The one symbol that the module exports, under the name GPU_MODULE_SYMBOL.
typedef struct GpuModule {
    const char *version; // TRAJDB_VERSION: the structs above hold only within a version
    Status (*open)(uint32_t index, size_t scratch_bytes, Backend **backend, Error *error);
} GpuModule;

#define GPU_MODULE_SYMBOL "trajdb_gpu_module"

static inline void backend_close(Backend *backend) {
    if (backend)
        backend->ops->close(backend);
}
