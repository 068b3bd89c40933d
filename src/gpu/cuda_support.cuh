// Checked CUDA calls and device memory that frees itself.
#pragma once

#include <cuda_runtime.h>
#include <memory>
#include <utility>

#include "base/array.h"

inline Status cuda_status(cudaError_t code, Error *error) {
    if (code == cudaSuccess)
        return TRAJDB_OK;
    (void)cudaGetLastError(); // so that a later call does not report it again
    return FAIL(error, TRAJDB_GPU_ERROR, "CUDA error: %s", cudaGetErrorString(code));
}

// These need an `Error *error` in scope.
#define CUDA_TRY(call) TRY(cuda_status((call), error))
#define CHECK_LAUNCH() CUDA_TRY(cudaGetLastError())

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr unsigned THREADS = 256; // of a block, unless a kernel says otherwise

inline unsigned blocks_for(size_t items, size_t items_per_block = THREADS) {
    return static_cast<unsigned>(divide_up(items, items_per_block));
}

__device__ inline size_t thread_number() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

// Stores what will not be read again while it is in the cache. The host's headers may lack the function.
template <typename Item> __device__ void store_streaming(Item *to, Item item) {
#ifdef __CUDA_ARCH__
    __stcs(to, item);
#else
    *to = item;
#endif
}

// What a back end may take of the device's memory, and has taken.
struct Budget {
    size_t limit = SIZE_MAX, used = 0;
    bool is_tight = true; // so arrays grow with no slack
};

// That of the back end which the thread entered last. New allocations count against it.
inline thread_local Budget *current_budget = nullptr;

// Allocating takes as long as a small search. So unless memory is tight, no array has less room than this.
constexpr size_t LEAST_ARRAY_BYTES = size_t{32} << 20;

template <typename Item> class DeviceArray {
  public:
    DeviceArray() = default;
    DeviceArray(const DeviceArray &) = delete;
    // The other array gets what this array had.
    DeviceArray &operator=(DeviceArray &&other) noexcept {
        std::swap(items_, other.items_);
        std::swap(capacity_, other.capacity_);
        std::swap(budget_, other.budget_);
        return *this;
    }
    ~DeviceArray() {
        release();
    }

    Item *items() const {
        return items_;
    }

    // Room for `count` items. Growing loses the contents, and leaves slack so that it is rare.
    Status reserve(size_t count, Error *error) {
        if (items_ && count <= capacity_)
            return TRAJDB_OK;
        const size_t grown = current_budget->is_tight
                                 ? MAX(count, size_t{1})
                                 : MAX(count + (items_ ? count / 2 : 0), LEAST_ARRAY_BYTES / sizeof(Item));
        release();
        budget_ = current_budget;
        if (grown * sizeof(Item) > budget_->limit - budget_->used)
            return FAIL(
                error, TRAJDB_GPU_ERROR,
                "the job needs more than the %zu MiB of its memory that are free or that ⟦gpu_memory⟧ allows",
                budget_->limit >> 20);
        CUDA_TRY(cudaMalloc(&items_, grown * sizeof(Item)));
        capacity_ = grown;
        budget_->used += grown * sizeof(Item);
        return TRAJDB_OK;
    }

    Status fill_with_zeros(size_t count, Error *error) {
        TRY(reserve(count, error));
        return cuda_status(cudaMemsetAsync(items_, 0, count * sizeof(Item)), error);
    }

    Status upload(const Item *source, size_t count, Error *error) {
        TRY(reserve(count, error));
        return cuda_status(cudaMemcpy(items_, source, count * sizeof(Item), cudaMemcpyHostToDevice), error);
    }

    // Keeps the first `kept` items, if there is room for all.
    Status upload_rest(const Item *source, size_t kept, size_t count, Error *error) {
        if (count > capacity_ || !items_) {
            TRY(reserve(count + count / 8, error));
            kept = 0;
        }
        return cuda_status(
            cudaMemcpy(items_ + kept, source + kept, (count - kept) * sizeof(Item), cudaMemcpyHostToDevice),
            error);
    }

    // Waits for the kernels before it, and reports their errors.
    Status download(Item *destination, size_t count, Error *error, size_t first = 0) const {
        return cuda_status(
            cudaMemcpy(destination, items_ + first, count * sizeof(Item), cudaMemcpyDeviceToHost), error);
    }

    void release() {
        // This fails only after an error that has been reported, or as the process ends.
        if (items_ && cudaFree(items_) != cudaSuccess)
            (void)cudaGetLastError();
        if (items_)
            budget_->used -= capacity_ * sizeof(Item);
        items_ = nullptr;
        capacity_ = 0;
    }

  private:
    Item *items_ = nullptr;
    size_t capacity_ = 0;
    Budget *budget_ = nullptr;
};

// Host memory that the device can copy into at full speed.
template <typename Item> class PinnedArray {
  public:
    PinnedArray() = default;
    PinnedArray(const PinnedArray &) = delete;
    PinnedArray &operator=(const PinnedArray &) = delete;
    ~PinnedArray() {
        release();
    }

    Item *items() const {
        return items_;
    }

    // As for a DeviceArray.
    Status reserve(size_t count, Error *error) {
        if (items_ && count <= capacity_)
            return TRAJDB_OK;
        release();
        capacity_ = count + count / 2;
        return cuda_status(cudaMallocHost(&items_, capacity_ * sizeof(Item)), error);
    }

  private:
    void release() {
        if (items_ && cudaFreeHost(items_) != cudaSuccess)
            (void)cudaGetLastError();
        items_ = nullptr;
    }

    Item *items_ = nullptr;
    size_t capacity_ = 0;
};

struct StreamDestroyer {
    void operator()(cudaStream_t stream) const {
        if (cudaStreamDestroy(stream) != cudaSuccess)
            (void)cudaGetLastError();
    }
};

using OwnedStream = std::unique_ptr<CUstream_st, StreamDestroyer>;
