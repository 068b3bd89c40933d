// The GPU back end's state, and its operations, which live in several files.
#pragma once

#include <memory>

#include "gpu/postings.cuh"
#include "gpu/stream.cuh"
#include "query/device/backend.h"
#include "query/device/launch.h"
#include "query/index/ranges.h"

// How far a kernel has come whose warps take one task after another.
struct Progress {
    unsigned long long next_task;
    int needs_another_launch; // because a warp ran out of time
};

// Where a warp left a distance's table when its launch ran out of time.
struct Bookmark {
    uint64_t task;
    uint32_t next_row;             // 0 if the warp has no table in hand
    double outcome;                // of the rows so far, which only Hausdorff needs
    double limit;                  // on the outcome, beyond which a cell is dead
    uint32_t first_live, end_live; // the band of the last row that was filled
};

struct FoundKey {
    RankKey key;
    uint32_t query, number; // among the keys of that query
};

// The copies that a sweep needs, with what they are copies of.
struct SweepSpace {
    DeviceArray<Summary> summaries, queries;
    DeviceArray<uint32_t> summary_track, order;
    size_t summary_count = 0, ordered_count = 0;
    uint64_t summary_serial = 0, mask_serial = 0;
    DeviceArray<Ranges> clusters;
    DeviceArray<FoundKey> keys;
    DeviceArray<RankKey> grouped_keys;
    DeviceArray<uint32_t> tallies; // of each query: first its number of keys, and then where they start
    DeviceArray<unsigned long long> found;
    DeviceArray<unsigned long long> winners; // from which the seeds are picked
};

struct KinshipSpace {
    DeviceArray<uint32_t> classes[MOST_KIN_CONDITIONS], query_classes[MOST_KIN_CONDITIONS];
    DeviceArray<Kinship> copy; // which points to those arrays
    uint64_t serial = 0;
};

// What a search needs on the device besides the blocks.
struct Workspace {
    DeviceBlock queries;
    DeviceArray<char> expected_queries; // a copy of the memory of the batch with `expected_serial`
    uint64_t expected_serial = 0;
    DeviceArray<Seat> query_seats;
    DeviceArray<uint32_t> bounds; // [query][member]
    DeviceArray<char> scratch;    // whatever a scan or a traversal needs, for its own length

    DeviceArray<KeyWindow> windows;
    DeviceArray<RankKey> keys;
    DeviceArray<uint32_t> key_counts;
    DeviceArray<Survivors> survivors;
    DeviceArray<uint32_t> least_bounds; // of each query, from the job
    DeviceArray<Progress> progress;
    DeviceArray<Bookmark> bookmarks; // one for each warp

    SweepSpace sweeping;
    KinshipSpace kinship;
    Postings postings;
    DeviceArray<Pair> pairs;
    DeviceArray<uint32_t> tightened; // the bounds of the pairs
    DeviceArray<PairSums> sums;
    DeviceArray<uint64_t> task_ends;
    DeviceArray<unsigned long long> listed_point_pairs;
    DeviceArray<char> cub_storage;
};

// The budget comes before the arrays, so as to outlive them.
struct Gpu : Backend, Budget, Workspace { // NOLINT(misc-multiple-inheritance): they are plain data
    // Either all blocks are resident, or they are streamed.
    std::unique_ptr<DeviceBlock[]> resident;
    size_t resident_count = 0;
    std::unique_ptr<BlockStream> stream;

    // What the last sweep has found. Unlike the workspace, it must outlast a load.
    PinnedArray<RankKey> swept_keys;
    PinnedArray<uint32_t> swept_starts;

    // Two sets of queries are bounded at once, so that the steps which wait for memory overlap those that
    // compute. The default stream waits for these streams, and they wait for it.
    OwnedStream set_streams[2];
    OwnedStream expected_stream; // copies the next batch, and waits for no other stream

    GpuRequest request = {};
    LaunchLimit launch_limit = {};
    size_t scratch_limit = 0;           // what `scratch` may take
    const DeviceBlock *block = nullptr; // of the job in hand

    // Enters the job, and readies its bounds for a scan. The extras module calls it through this pointer.
    Status (*clear_bounds)(Backend *backend, const Job &job, Gpu **gpu, Error *error) = nullptr;
};

// Makes the back end's device the calling thread's.
inline Status gpu_enter(Backend *backend, Gpu **gpu, Error *error) {
    current_budget = *gpu = static_cast<Gpu *>(backend);
    return cuda_status(cudaSetDevice(static_cast<int>((*gpu)->request.index)), error);
}

// Does what gpu_enter does, and also brings the job's block to the device and sets `block`.
Status gpu_enter_job(Backend *backend, const Job &job, Gpu **gpu, Error *error);

// Sets the budget's limit, and from it `block_limits`.
Status set_budget(Gpu &gpu, Error *error);

Status gpu_load(Backend *backend, const Block *blocks, size_t count, Error *error);
void gpu_release(Backend *backend);
void gpu_unload(Backend *backend);

// Between the launches of long work, so that it can be interrupted.
inline Status wait_and_poll(const Gpu &gpu, Error *error) {
    CUDA_TRY(cudaDeviceSynchronize());
    return monitor_poll(gpu.monitor, error);
}

// Each of these fills `bounds`, which start at 0.
Status bound_by_groups(Gpu &gpu, const Job &job, Error *error);
Status scan_by_levels(Gpu &gpu, const Job &job, Error *error);
Status scan_by_place(Gpu &gpu, const Job &job, Error *error);
Status scan_distances(Gpu &gpu, const Job &job, Error *error);

// Both work on the first `count` of `pairs`. Tightening fills `tightened`, and refining fills `sums`.
Status tighten_distances(Gpu &gpu, const Job &job, size_t count, Error *error);
Status refine_distances(Gpu &gpu, const Job &job, size_t count, Error *error);

// Gives the device's copy of the kinship, or null for null.
Status send_kinship(Gpu &gpu, const Kinship *kinship, const Kinship **on_device, Error *error);

// Fills the workspace's `windows`.
Status send_windows(Gpu &gpu, const KeyWindow *windows, size_t count, Error *error);

// Brings the device's copies up to date, and makes the same sweep with the device's pointers.
Status send_sweep(Gpu &gpu, const Sweep &sweep, Sweep *on_device, Error *error);

// Makes room in `swept_keys` and `swept_starts`, and points `keys` at them.
Status reserve_swept_keys(Gpu &gpu, size_t query_count, size_t key_count, SweptKeys *keys, Error *error);

__device__ inline size_t summary_in_order(const Sweep &sweep, size_t position) {
    return position < sweep.ordered_count ? sweep.order[position] : position;
}

// What the tables of levels need for each place: at least, besides the queries' words; and to be fastest.
extern const size_t LEAST_TABLE_BYTES, BEST_TABLE_BYTES;

// What gpu_make_shortlists needs at least for these blocks, besides the nearest tables and the shortlists.
size_t tabulating_bytes(const Block *blocks, size_t count);

Status gpu_set_queries(Backend *backend, const Block *queries, Error *error);
Status gpu_expect_queries(Backend *backend, const Block *queries, Error *error);
Status gpu_fill_queries(Backend *backend, const Block *queries, const Seat *seats, Direction facing,
                        Error *error);
Status gpu_sweep_for_seeds(Backend *backend, const Sweep *sweep, Gauge likeness, size_t count,
                           SweptKeys *keys, Error *error);
Status gpu_sweep(Backend *backend, const Sweep *sweep, SweptKeys *keys, uint64_t *found, Error *error);
Status gpu_make_shortlists(Backend *backend, const AllPairs *plan, Shortlists *lists, Error *error);
Status gpu_collect(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                   Survivors *survivors, Error *error);
Status gpu_tighten(Backend *backend, const Job *job, size_t count, Error *error);
Status gpu_tighten_listed(Backend *backend, const Job *job, const Pair *pairs, size_t count, uint32_t *bounds,
                          Error *error);
Status gpu_select(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                  uint32_t limit, RankKey *keys, uint32_t *counts, Error *error);
Status gpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                  Error *error);
