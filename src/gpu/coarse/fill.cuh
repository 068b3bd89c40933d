// Fills a table of coarse levels, which is [panel][place][column of the panel].
#pragma once

#include "gpu/table/layout.cuh"

// A warp covers a sheet of so many columns, with a bundle of them for each thread.
constexpr unsigned COARSE_SHEET = WARP * BUNDLE_SLOTS;

// The columns of a table: some slots of a block or, if `slot_place` is null, some of its places.
struct TableColumns {
    Block block;
    Pass pass;

    // Past the last column it is the last column's.
    __device__ uint32_t place_at(size_t column) const {
        const auto slot = static_cast<uint32_t>(min(pass.first + column, size_t{pass.end} - 1));
        return block.slot_place ? __ldg(block.slot_place + slot) : slot;
    }
};

struct CoarseFill {
    Side rows;
    TableColumns columns;
    StsBound bound;
    uint8_t *levels; // with room for whole sheets; or null
    uint8_t *groups; // the best level of each bundle, laid out in the same way; or null
    cudaStream_t stream;
};

// The memory that fill_coarse_levels needs for the words of so many sheets of a block's columns.
size_t coarse_words_bytes(const Block &block, size_t sheets);

// `words_memory` is on the device, or is null if words do not count.
Status fill_coarse_levels(const CoarseFill &fill, char *words_memory, Error *error);
