// What a device does for queries and self-tests. A back end sees packed blocks and nothing of the database.
//
// A batch of queries meets one block at a time. The device holds a bound (query/arithmetic/bound.h) on each
// of their scores: `scan` makes them all tight, or `bound` makes them all coarsely and `tighten` then
// tightens those that `collect` lists. `select` hands over the best bounds, and `refine` gives chosen pairs
// their float64 scores.
#pragma once

#include "base/pool.h"
#include "query/device/job.h"

// The keys of one query that lie strictly between two others.
typedef struct KeyWindow {
    uint32_t query;
    uint32_t first_track, own_track; // it leaves out the tracks before the one, and the other
    RankKey floor, ceiling;
} KeyWindow;

SHARED_INLINE bool window_holds(const KeyWindow *window, RankKey key) {
    const uint32_t track = key_trajectory(key);
    return key > window->floor && key < window->ceiling && track >= window->first_track &&
           track != window->own_track;
}

typedef struct Survivors {
    uint64_t pairs, point_pairs;
} Survivors;

// Roughly what a device's steps take, in nanoseconds. On the CPU they are for one thread.
typedef struct Costs {
    double table_cell, table_pair; // of a scan through tables, for a query's slot and a place, or a slot
    double place_pair;             // of a scan by place, for two slots
    double table_setup_slots, place_setup_slots; // that would take as long as each scan's fixed work
    double tighten_pair;                         // of `tighten`, for two trajectories, besides their points
    double tighten_with_words, tighten_by_place; // of `tighten`, for two points
    double round;                                // of selecting and refining, however small the job
} Costs;

enum { BATCH_SLOTS = 1 << 20, BATCH_RESULTS = 1 << 22 };

// From so many pairs of points in a pair, it pays to share it among threads, and to pass over far runs.
enum { LONG_PAIR = 1 << 20 };

typedef struct Backend Backend;

typedef struct BackendOps {
    void (*close)(Backend *backend);

    // Replaces the loaded blocks, and sets the limits of a batch. They must stay alive and in place until the
    // next load, unload or close.
    Status (*load)(Backend *backend, const Block *blocks, size_t count, Error *error);
    void (*unload)(Backend *backend);

    // At most `batch_queries` queries, with their runs, which must stay alive while they are used.
    Status (*set_queries)(Backend *backend, const Block *queries, Error *error);

    // Both leave a bound for each query and each member of the block on the device.
    Status (*scan)(Backend *backend, const Job *job, Error *error);
    Status (*bound)(Backend *backend, const Job *job, Error *error);

    // Counts the pairs whose bounds are above 0 and have their bound_keys in the windows. It lists them on
    // the device, unless there are more than `most_survivors`.
    Status (*collect)(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                      Survivors *survivors, Error *error);

    // Lowers the bounds of the pairs just listed, of which there are `count`, to those of a scan or less; or
    // only so far that they leave their windows.
    Status (*tighten)(Backend *backend, const Job *job, size_t count, Error *error);

    // For window w, writes the best `limit` bound_keys that lie in it, or all if there are fewer, in any
    // order from keys[w * limit], and their number to counts[w].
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
    Costs costs;
    BlockLimits block_limits; // of a GPU, for its memory
    size_t batch_queries, batch_slots, most_survivors;
    size_t batch_terms;   // counted slot by slot
    size_t batch_results; // the most that a batch holds, unless one query has more

    // The caller lends these for the length of each call.
    Pool *pool;
    Monitor *monitor;
};

// ---- The CPU ----

extern const Costs CPU_COSTS;

// `instructions` is "avx512", "avx2" or "baseline"; NULL for the best that this CPU has.
// Fails with TRAJDB_NOT_FOUND if the CPU or the build lacks them.
Status cpu_backend_open(const char *instructions, Backend **backend, Error *error);

// ---- The GPU ----

typedef struct GpuRequest {
    uint32_t index;
    uint64_t memory_bytes; // a cap; 0 for what is free

    // For tests.
    size_t scratch_bytes; // unless it is 0, work as if no more were left beside the blocks
    bool always_streams;
    uint64_t launch_cycles; // unless it is 0, work as if a watchdog allowed a launch no more cycles
} GpuRequest;

// Loads the GPU module and starts the device. Fails with TRAJDB_NO_GPU or TRAJDB_GPU_ERROR, and the bare
// reason as the message.
Status gpu_backend_open(GpuRequest request, Backend **backend, Error *error);

// 0 if none can be used.
uint32_t gpu_count(void);

// Whether this process was forked from one that had started the GPU, which it then cannot use.
bool gpu_is_inherited(void);

// The one symbol that the module exports, under the name GPU_MODULE_SYMBOL.
typedef struct GpuModule {
    const char *version; // TRAJDB_VERSION: the structs above hold only within a version
    uint32_t (*count)(void);
    Status (*open)(GpuRequest request, Backend **backend, Error *error);
} GpuModule;

#define GPU_MODULE_SYMBOL "trajdb_gpu_module"

// For the measure, it has the kernels below this.
static inline Kernel backend_kernels(const Backend *backend, const Measure *measure) {
    return backend->is_gpu && !is_distance(measure) ? KERNEL_COUNT : KERNEL_PAIRWISE;
}

static inline void backend_close(Backend *backend) {
    if (backend)
        backend->ops->close(backend);
}
