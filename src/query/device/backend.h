// A back end does the steps of a search on one device. It sees packed blocks and nothing of the database.
//
// A batch of queries meets one block at a time. The device holds a bound (query/arithmetic/bound.h) for each
// pair of a query and a member. There are two ways to get tight bounds:
//
//     scan                      makes every bound tight
//     bound, collect, tighten   makes every bound coarse, and then tightens those that could still matter
//
// After either, `select` hands over the best bounds, and `refine` gives those pairs their float64 scores.
//
// A search by the index names its pairs itself, and needs only `tighten_listed` and `refine`.
//
// A search of every stored track may instead take its pairs from `make_shortlists`.
//
// The job's strategy says in which way each step is done.
#pragma once

#include "base/pool.h"
#include "query/arithmetic/window.h"
#include "query/device/all_pairs.h"
#include "query/index/gauge.h"
#include "query/strategy/cost.h"

// The survivors are the pairs whose coarse bounds lie in their windows.
typedef struct Survivors {
    uint64_t pairs, point_pairs;
} Survivors;

// The most slots and results of a batch, on a device with ample memory.
enum { BATCH_SLOTS = 1 << 20, GPU_BATCH_SLOTS = 1 << 22, BATCH_RESULTS = 1 << 22 };

// A sweep goes through all summaries for every query, and lists the keys that lie in the queries' windows. It
// is how a device with many threads does the work of a walk of the index.
typedef struct Sweep {
    const Summary *summaries;
    const uint32_t *summary_track; // the track that each summary stands for, or UINT32_MAX if it is masked
    size_t summary_count;
    // The numbers of the first `ordered_count` summaries, in an order that keeps similar summaries together.
    const uint32_t *order;
    size_t ordered_count;
    // A device may keep its copies while these are the same. Summaries may have been added at the end.
    uint64_t summary_serial, mask_serial;

    Gauge gauge;
    const Summary *queries;
    const KeyWindow *windows; // one for each query, in order
    size_t query_count;
} Sweep;

// The keys of each query lie together, in any order. The memory is the back end's, and the caller may use and
// change it until the next sweep.
typedef struct SweptKeys {
    RankKey *keys;
    const uint32_t *starts; // of each query's keys, and then the number of all keys
} SweptKeys;

enum { MOST_SWEPT_SEEDS = 128 }; // for a query

typedef struct Backend Backend;

// See query/index/walk.h.
struct Walk;
typedef Status (*IndexWalker)(struct Walk *walk, Error *error);

typedef struct BackendOps {
    void (*close)(Backend *backend);

    // Replaces the loaded blocks, and sets the limits of a batch. The batch must be sent again afterwards. A
    // device copies only what it does not have yet. The blocks must stay as they are until they are released.
    Status (*load)(Backend *backend, const Block *blocks, size_t count, Error *error);
    // Lets go of the blocks' memory until the next load, but keeps any copies.
    void (*release)(Backend *backend);
    // Releases the blocks, and frees the copies.
    void (*unload)(Backend *backend);

    // Takes a batch with its runs. It must stay alive while it is used. To be scanned or bounded, it must
    // have at most `batch_queries` queries.
    Status (*set_queries)(Backend *backend, const Block *queries, Error *error);

    // Names the batch that set_queries is likely to get next, so that the device can copy it while it is
    // still at work. It is NULL where that would save nothing.
    Status (*expect_queries)(Backend *backend, const Block *queries, Error *error);

    // Does what set_queries does for a hollow batch (pack/copy.h). It copies each query's points from its
    // seat among the loaded blocks, and reverses them for DIRECTION_OPPOSITE. Only for `can_fill_queries`.
    Status (*fill_queries)(Backend *backend, const Block *queries, const Seat *seats, Direction facing,
                           Error *error);

    // Lists `count` keys for each query, of tracks that its window admits and that are among its best by
    // `likeness`, which is from gauge_for_seeds. The key 0 fills any gaps. Only where `most_swept` is above
    // 0.
    Status (*sweep_for_seeds)(Backend *backend, const Sweep *sweep, Gauge likeness, size_t count,
                              SweptKeys *keys, Error *error);

    // Counts the keys in `found`. Unless there are more than `most_swept`, it also lists them.
    // It is NULL where `most_swept` is always 0.
    Status (*sweep)(Backend *backend, const Sweep *sweep, SweptKeys *keys, uint64_t *found, Error *error);

    // Each leaves a bound for every pair on the device. Those of `scan` are tight. Those of `bound`
    // are coarse, though the best are sharpened, and only a job that scans by levels has them.
    Status (*scan)(Backend *backend, const Job *job, Error *error);
    Status (*bound)(Backend *backend, const Job *job, Error *error);

    // Counts the pairs whose bounds are above 0 and whose keys lie in the windows. It also lists those pairs
    // on the device, unless there are more than `most_survivors`.
    Status (*collect)(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                      Survivors *survivors, Error *error);

    // Makes the bounds of the `count` pairs that `collect` has just listed as tight as a scan's.
    Status (*tighten)(Backend *backend, const Job *job, size_t count, Error *error);

    // Gives each pair a bound in the job's way of tightening. It leaves the device's own bounds alone.
    Status (*tighten_listed)(Backend *backend, const Job *job, const Pair *pairs, size_t count,
                             uint32_t *bounds, Error *error);

    // Finds the best `limit` keys in each window, or all if there are fewer. The keys of window w go, in any
    // order, from keys[w * limit] on, and their number goes to counts[w].
    Status (*select)(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                     uint32_t limit, RankKey *keys, uint32_t *counts, Error *error);

    // Works out the sums of the pairs in float64. Every back end gives the same bits.
    Status (*refine)(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                     Error *error);

    // Bounds all pairs of the loaded blocks. The tables and the shortlists must fit in `all_pairs_bytes`. The
    // caller frees the shortlists, after a failure too.
    Status (*make_shortlists)(Backend *backend, const AllPairs *plan, Shortlists *lists, Error *error);
} BackendOps;

struct Backend {
    const BackendOps *ops;
    const char *device;              // "cpu" or "gpu"
    char name[128];                  // the model of a GPU, or the instruction set of a CPU
    IndexWalker walk_index;          // for a GPU too, it is one of the CPU's kernels
    const struct LineKernels *lines; // NULL for a GPU
    Capabilities can;
    Costs costs;
    BlockLimits block_limits; // that suit a GPU's memory; the CPU takes any blocks

    // `load` sets the limits of a batch.
    size_t batch_queries, batch_slots, most_survivors;
    size_t most_swept;      // 0 if the device does not sweep, or has no memory to spare for it
    size_t batch_terms;     // the words of its points, counted slot by slot
    size_t batch_results;   // the matches that it holds, unless one query alone has more
    bool can_fill_queries;  // because the device has its own copies of all blocks, with their runs
    bool streams_blocks;    // so a step costs a copy of its block, unless the step before had the same block
    size_t all_pairs_bytes; // that `make_shortlists` may take

    // The caller lends these for the length of each call.
    Pool *pool;
    Monitor *monitor;
};

#ifndef __cplusplus
// The number of threads that share the back end's work, for an Estimate.
static inline double backend_threads(const Backend *backend) {
    return backend->can.uses_host_threads ? pool_threads(backend->pool) : 1;
}

// The back end can scan by this measure with every Kernel before the one that this returns.
static inline Kernel backend_kernels(const Backend *backend, const Measure *measure) {
    return backend->can.has_published_designs && !is_distance(measure) ? KERNEL_COUNT : KERNEL_PAIRWISE;
}
#endif

// Accepts NULL.
static inline void backend_close(Backend *backend) {
    if (backend)
        backend->ops->close(backend);
}

// ---- The CPU ----

extern const Costs CPU_COSTS;
extern const Capabilities CPU_CAPABILITIES;

// Opens the CPU with the instruction set "avx512", "avx2" or "baseline", or for NULL with the best that it
// has. Fails with TRAJDB_NOT_FOUND if the CPU or the build lacks the set.
Status cpu_backend_open(const char *instructions, Backend **backend, Error *error);

// The walker for the best instruction set that the CPU has.
IndexWalker cpu_index_walker(void);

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

// Returns the number of GPUs, which is 0 if none can be used.
uint32_t gpu_count(void);

// Tells whether this process was forked from one that had started the GPU, which it then cannot use.
bool gpu_is_inherited(void);

// The one symbol that the module exports, under the name GPU_MODULE_SYMBOL.
typedef struct GpuModule {
    const char *version; // TRAJDB_VERSION: the structs above hold only within a version
    uint32_t (*count)(void);
    Status (*open)(GpuRequest request, Backend **backend, Error *error);
} GpuModule;

#define GPU_MODULE_SYMBOL "trajdb_gpu_module"
