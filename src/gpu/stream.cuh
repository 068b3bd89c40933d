// Blocks that do not all fit on the device. While kernels work on one, the next is copied into a second
// buffer.
#pragma once

#include "base/monitor.h"
#include "gpu/device_block.cuh"

class BlockStream {
  public:
    BlockStream() = default;
    BlockStream(const BlockStream &) = delete;
    BlockStream &operator=(const BlockStream &) = delete;
    ~BlockStream();

    // Once only. The blocks must outlive the stream.
    Status open(const Block *blocks, size_t count, const Monitor *monitor, Error *error);

    // For the kernels that are launched from now until the next call.
    Status bring(size_t number, const DeviceBlock **block, Error *error);

  private:
    static constexpr size_t NONE = SIZE_MAX;

    struct Buffer {
        DeviceArray<char> memory;
        size_t number = NONE;
        cudaEvent_t filled = nullptr;
    };

    Status start_copy(Buffer &buffer, size_t number, Error *error);

    const Block *blocks_ = nullptr;
    size_t count_ = 0;
    ARRAY(void *) pinned_ = {};
    size_t first_of_pass_ = 0;
    cudaStream_t copies_ = nullptr;
    cudaEvent_t kernels_done_ = nullptr;
    Buffer buffers_[2];
    DeviceBlock current_;
};
