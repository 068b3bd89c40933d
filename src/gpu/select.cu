// Picks each query's best bounds on the device, by radix selection: a thread block fixes the digits of the
// worst key to keep, from the top, and then collects the keys from there up.
//
// That reads the keys several times. So it is first done for a sample of the members, which gives a floor. As
// a rule, the keys above that floor fit in shared memory, and the query's bounds are then read only once.
#include <cub/block/block_scan.cuh>

#include "gpu/gpu.cuh"

namespace {

constexpr unsigned SELECT_THREADS = 1024;
constexpr int DIGIT_BITS = 11;
constexpr unsigned DIGITS = 1 << DIGIT_BITS;
constexpr unsigned DIGITS_PER_THREAD = DIGITS / SELECT_THREADS;
constexpr int TOP_SHIFT = 4 * DIGIT_BITS;
static_assert(TOP_GRADE < 1 << (TOP_SHIFT + DIGIT_BITS - 32), "five digits hold a key");

constexpr unsigned MEMBERS_PER_SAMPLED = 8;
constexpr unsigned MOST_PICKED = 2048;

struct Row {
    const uint32_t *bounds, *trajectory;
    uint32_t count;
    KeyWindow window;

    // It may leave out keys that are not above `floor`.
    template <typename Visit> __device__ void for_each_key(RankKey floor, Visit visit) const {
        constexpr unsigned AT_ONCE = 8;
        const uint32_t least = least_bound_above(max(floor, window.floor));
        for (uint32_t start = threadIdx.x; start < count; start += AT_ONCE * SELECT_THREADS) {
            uint32_t some[AT_ONCE];
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++)
                some[i] = __ldg(bounds + min(start + i * SELECT_THREADS, count - 1));
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const uint32_t member = start + i * SELECT_THREADS;
                if (some[i] < least || member >= count)
                    continue;
                const RankKey key = bound_key(some[i], __ldg(trajectory + member));
                if (window_holds(&window, key))
                    visit(key);
            }
        }
    }
};

// The keys of a row from some floor on. It lies in shared memory.
struct Picked {
    RankKey keys[MOST_PICKED];
    uint32_t count; // it goes on counting when the keys no longer fit

    template <typename Visit> __device__ void for_each_key(RankKey /*floor*/, Visit visit) const {
        for (uint32_t i = threadIdx.x; i < count; i += SELECT_THREADS)
            visit(keys[i]);
    }
};

// The digit that the worst key to keep has, and how many of the keys with that digit are kept.
struct Choice {
    uint32_t digit, kept;
    bool keeps_all;
};

// The key from which a Row or a Picked has `limit` keys; 0 if it has no more than that in all.
template <typename Keys> __device__ RankKey find_threshold(const Keys &source, uint32_t limit) {
    using BlockScan = cub::BlockScan<uint32_t, SELECT_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ BlockScan::TempStorage scan_storage;
    __shared__ uint32_t histogram[DIGITS]; // from the largest digit down
    __shared__ Choice choice;

    RankKey prefix = 0;
    for (int shift = TOP_SHIFT;; shift -= DIGIT_BITS) {
        for (unsigned i = threadIdx.x; i < DIGITS; i += SELECT_THREADS)
            histogram[i] = 0;
        __syncthreads();
        source.for_each_key(prefix << (shift + DIGIT_BITS), [&](RankKey key) {
            if (key >> (shift + DIGIT_BITS) == prefix)
                atomicAdd(&histogram[DIGITS - 1 - (key >> shift) % DIGITS], 1);
        });
        __syncthreads();

        uint32_t counts[DIGITS_PER_THREAD];
        uint32_t better[DIGITS_PER_THREAD];
        uint32_t total = 0;
        for (unsigned i = 0; i < DIGITS_PER_THREAD; i++)
            counts[i] = histogram[threadIdx.x * DIGITS_PER_THREAD + i];
        BlockScan(scan_storage).ExclusiveSum(counts, better, total);
        if (total <= limit) // only in the first round
            return 0;
        for (unsigned i = 0; i < DIGITS_PER_THREAD; i++)
            if (better[i] < limit && limit <= better[i] + counts[i])
                choice = {DIGITS - 1 - (threadIdx.x * DIGITS_PER_THREAD + i), limit - better[i],
                          limit == better[i] + counts[i]};
        __syncthreads();

        prefix = prefix << DIGIT_BITS | choice.digit;
        limit = choice.kept;
        if (choice.keeps_all) // at the last digit at the latest, since keys are distinct
            return prefix << shift;
    }
}

// Copies the keys from `threshold` on, as far as there is room, and returns their number. `count` lies in
// shared memory.
template <typename Keys>
__device__ uint32_t copy_keys(const Keys &source, RankKey threshold, RankKey *keys, uint32_t room,
                              uint32_t &count) {
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    source.for_each_key(threshold, [&](RankKey key) {
        const uint32_t at = key >= threshold ? atomicAdd(&count, 1) : room;
        if (at < room)
            keys[at] = key;
    });
    __syncthreads();
    return count;
}

// Tells whether the picked keys fit. The sample is the block's first members, which are its longest.
__device__ bool pick_by_sample(const Row &row, uint32_t limit, Picked &picked) {
    if (limit > MOST_PICKED / MEMBERS_PER_SAMPLED / 2)
        return false;
    Row sample = row;
    sample.count = row.count / MEMBERS_PER_SAMPLED;
    return copy_keys(row, find_threshold(sample, limit), picked.keys, MOST_PICKED, picked.count) <=
           MOST_PICKED;
}

__global__ void __launch_bounds__(SELECT_THREADS)
    select_keys(StatInfoTable members, const uint32_t *bounds, const KeyWindow *windows, uint32_t limit,
                RankKey *keys, uint32_t *counts) {
    __shared__ Picked picked;
    __shared__ uint32_t selected;
    const KeyWindow window = windows[blockIdx.x];
    const Row row = {bounds + size_t{window.query} * members.count, members.trajectory, members.count,
                     window};
    const auto select_from = [&](const auto &source) {
        return copy_keys(source, find_threshold(source, limit), keys + size_t{blockIdx.x} * limit, limit,
                         selected);
    };
    const uint32_t count = pick_by_sample(row, limit, picked) ? select_from(picked) : select_from(row);
    if (threadIdx.x == 0)
        counts[blockIdx.x] = count;
}

} // namespace

Status gpu_select(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                  uint32_t limit, RankKey *keys, uint32_t *counts, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter_job(backend, *job, &gpu, error));
    TRY(send_windows(*gpu, windows, window_count, error));
    TRY(gpu->keys.reserve(window_count * limit, error));
    TRY(gpu->key_counts.reserve(window_count, error));
    select_keys<<<static_cast<unsigned>(window_count), SELECT_THREADS>>>(
        gpu->block->view.stat, gpu->bounds.items(), gpu->windows.items(), limit, gpu->keys.items(),
        gpu->key_counts.items());
    CHECK_LAUNCH();
    TRY(gpu->key_counts.download(counts, window_count, error));
    return gpu->keys.download(keys, window_count * limit, error);
}
