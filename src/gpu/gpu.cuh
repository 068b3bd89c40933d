// The GPU back end's state, and its operations, which live in several files.
#pragma once

#include "gpu/text_table.cuh"
#include "query/backend.h"

// A block's copy on the device.
struct DeviceBlock {
    const Block *host = nullptr;
    Block view = {}; // its pointers are the device's
    DeviceArray<char> memory;
    // For each place, its float32 offset from the centre of the block being scanned; and in `w`, as bits,
    // its vector.
    DeviceArray<float4> offsets;

    Status upload(const Block &block, Error *error);
    Status compute_offsets(Vector3 centre, Error *error);
};

struct Gpu : Backend {
    int device = 0;
    size_t scratch_cap = 0; // as asked for; 0 for none
    size_t table_bytes = 0; // what the tables of one pass may take

    DeviceBlock *blocks = nullptr;
    DeviceBlock queries;
    DeviceArray<uint32_t> bounds; // [query][member]

    TextTable text;
    DeviceArray<uint4> levels;
    DeviceArray<uint32_t> nearest;

    DeviceArray<KeyWindow> windows;
    DeviceArray<RankKey> keys;
    DeviceArray<uint32_t> key_counts;

    DeviceArray<Pair> pairs;
    DeviceArray<PairSums> sums;
    DeviceArray<uint64_t> strip_ends;
    U64s host_strip_ends = {};
};

// Makes the back end's device the calling thread's.
inline Status gpu_enter(Backend *backend, Gpu **gpu, Error *error) {
    *gpu = static_cast<Gpu *>(backend);
    return cuda_status(cudaSetDevice((*gpu)->device), error);
}

// Both add to the zeroed `bounds`.
Status scan_through_tables(Gpu &gpu, const DeviceBlock &block, const StsBound &bound, Error *error);
Status scan_by_place(Gpu &gpu, const DeviceBlock &block, const StsBound &bound, Error *error);

// Allocates what scan_through_tables will usually need.
Status reserve_tables(Gpu &gpu, const Block &block, Error *error);

Status gpu_select(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                  uint32_t limit, RankKey *keys, uint32_t *counts, Error *error);
Status gpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                  Error *error);

Status gpu_matmul(Backend *backend, const float *a, const float *b, float *product, size_t side,
                  double *time_ms, Error *error);
Status gpu_sort(Backend *backend, int32_t *values, size_t count, double *time_ms, Error *error);
Status gpu_throw_darts(Backend *backend, uint64_t seed, uint64_t darts, uint64_t *hits, double *time_ms,
                       Error *error);
