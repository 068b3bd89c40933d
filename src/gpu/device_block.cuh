// A block's copy on the device.
#pragma once

#include "gpu/cuda_support.cuh"
#include "pack/block.h"

// What a kernel takes of a block.
struct Side {
    Block block;
    const float4 *offsets;

    __device__ float4 offset_at(size_t slot) const {
        return __ldg(offsets + __ldg(block.slot_place + slot));
    }
};

struct DeviceBlock {
    const Block *host = nullptr;
    Block view = {}; // its pointers are the device's
    DeviceArray<char> memory;
    DeviceArray<float4> offsets; // of each place in float32, from the centre of the block being searched

    Status upload(const Block &block, Error *error);
    // Makes room for all columns of a hollow block (pack/copy.h), and zeroes the columns that it lacks.
    Status upload_hollow(const Block &block, Error *error);
    void attach(const Block &block, char *copy); // which is on the device already
    Status compute_offsets(Vector3 centre, Error *error);

    // Tells whether this was uploaded from an edition of the block, so that `update` is enough.
    bool is_copy_of(const Block &block) const {
        return view.serial == block.serial && view.runs.is_filled == block.runs.is_filled;
    }
    // Copies only the columns that have changed.
    Status update(const Block &block, Error *error);

    Side side() const {
        return {view, offsets.items()};
    }
    Side tally_side() const {
        return {block_of_tally(&view), offsets.items()};
    }
};
