#include "gpu/stream.cuh"

#include <initializer_list>

namespace {

// Only from pinned memory does a copy run beside kernels. Smaller blocks share pages with other allocations.
bool is_worth_pinning(const Block &block) {
    return block.memory_bytes >= HUGE_PAGE_BYTES;
}

} // namespace

// Failures here follow an error that has been reported, or the end of the process.
BlockStream::~BlockStream() {
    (void)cudaDeviceSynchronize();
    for (size_t i = 0; i < pinned_.count; i++)
        (void)cudaHostUnregister(pinned_.items[i]);
    free(static_cast<void *>(pinned_.items));
    for (cudaEvent_t event : {kernels_done_, buffers_[0].filled, buffers_[1].filled})
        if (event)
            (void)cudaEventDestroy(event);
    if (copies_)
        (void)cudaStreamDestroy(copies_);
    (void)cudaGetLastError();
}

Status BlockStream::open(const Block *blocks, size_t count, const Monitor *monitor, Error *error) {
    blocks_ = blocks;
    count_ = count;
    TRY(ARRAY_RESERVE(pinned_, count, error));
    for (const Block *block = blocks; block < blocks + count; block++) {
        TRY(monitor_poll(monitor, error));
        if (!is_worth_pinning(*block))
            continue;
        // Where the system pins no more, the rest is copied more slowly.
        if (cudaHostRegister(block->memory, block->memory_bytes, cudaHostRegisterDefault) != cudaSuccess) {
            (void)cudaGetLastError();
            break;
        }
        pinned_.items[pinned_.count++] = block->memory;
    }
    size_t bytes = 0;
    size_t places = 0;
    for (const Block *block = blocks; block < blocks + count; block++) {
        bytes = MAX(bytes, block_copied_bytes(block, block->runs.is_filled));
        places = MAX(places, size_t{block->place_count});
    }
    CUDA_TRY(cudaStreamCreateWithFlags(&copies_, cudaStreamNonBlocking));
    CUDA_TRY(cudaEventCreateWithFlags(&kernels_done_, cudaEventDisableTiming));
    for (Buffer &buffer : buffers_) {
        CUDA_TRY(cudaEventCreateWithFlags(&buffer.filled, cudaEventDisableTiming));
        TRY(buffer.memory.reserve(bytes, error));
    }
    return current_.offsets.reserve(places, error);
}

// The kernels launched so far may still be reading the buffer.
Status BlockStream::start_copy(Buffer &buffer, size_t number, Error *error) {
    if (buffer.number == number)
        return TRAJDB_OK;
    buffer.number = NONE;
    CUDA_TRY(cudaEventRecord(kernels_done_, nullptr));
    CUDA_TRY(cudaStreamWaitEvent(copies_, kernels_done_));
    const Block &block = blocks_[number];
    CUDA_TRY(cudaMemcpyAsync(buffer.memory.items(), block.memory,
                             block_copied_bytes(&block, block.runs.is_filled), cudaMemcpyHostToDevice,
                             copies_));
    CUDA_TRY(cudaEventRecord(buffer.filled, copies_));
    buffer.number = number;
    return TRAJDB_OK;
}

Status BlockStream::bring(size_t number, const DeviceBlock **block, Error *error) {
    *block = &current_;
    if (current_.host == blocks_ + number)
        return TRAJDB_OK;
    if (number == 0 || current_.host != blocks_ + number - 1)
        first_of_pass_ = number;
    const size_t chosen = buffers_[1].number == number ? 1 : 0;
    TRY(start_copy(buffers_[chosen], number, error));
    CUDA_TRY(cudaStreamWaitEvent(nullptr, buffers_[chosen].filled));
    current_.attach(blocks_[number], buffers_[chosen].memory.items());
    TRY(current_.compute_offsets(blocks_[number].centre, error));
    // After the last block, the next batch will most likely start where this one did.
    const size_t next = number + 1 < count_ ? number + 1 : first_of_pass_;
    return next == number ? TRAJDB_OK : start_copy(buffers_[1 - chosen], next, error);
}
