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
    // In float32, from the centre of the block being searched.
    DeviceArray<float4> offsets;     // of each place
    DeviceArray<float4> run_offsets; // of each slot of the runs, with the radius in `w`

    Status upload(const Block &block, Error *error);
    void attach(const Block &block, char *copy); // which is on the device already
    Status compute_own_offsets(Error *error);    // of its places and any runs, from its own centre
    Status compute_offsets(Vector3 centre, Error *error);
    Status compute_run_offsets(Error *error); // after the places'

    Side side() const {
        return {view, offsets.items()};
    }
    Side tally_side() const {
        return {block_of_tally(&view), offsets.items()};
    }
};
