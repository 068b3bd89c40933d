// The dot products of every word vector of a block with a run of query slots, from one cuSPARSE product.
#pragma once

#include <cusparse.h>

#include "gpu/cuda_support.cuh"
#include "pack/block.h"

// Slots [first, end) of the queries, in a table `width` wide whose remaining columns are spare.
struct Pass {
    uint32_t first, end, width;
};

class TextTable {
  public:
    ~TextTable();

    // Starts cuSPARSE, which is slow the first time, and makes room for tables of `cells`.
    Status prepare(const Block &block, size_t cells, Error *error);

    // Both blocks are on the device.
    Status compute(const Block &block, const Block &queries, Pass pass, Error *error);

    // [vector][slot of the pass]
    const float *products() const {
        return products_.items();
    }

  private:
    Status running_sum(DeviceArray<int32_t> &values, size_t count, Error *error);
    Status multiply(int64_t vectors, int64_t words, int64_t terms, int64_t width, Error *error);

    cusparseHandle_t handle_ = nullptr;
    DeviceArray<int32_t> word_rank_;           // how many words of the pass are below each word
    DeviceArray<int32_t> row_start_, columns_; // the block's vectors, cut down to the words of the pass
    DeviceArray<float> values_;
    DeviceArray<float> slot_weights_; // [word of the pass][slot]
    DeviceArray<float> products_;
    DeviceArray<char> workspace_;
};
