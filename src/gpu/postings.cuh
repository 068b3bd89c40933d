// Where each word occurs in each strip of the queries: what the kernels for single pairs look words up in.
#pragma once

#include "gpu/device_block.cuh"

// A strip is so many consecutive points of a trajectory, one for each thread of a warp.
constexpr unsigned STRIP_POINTS = WARP;

class Postings {
  public:
    struct alignas(16) Entry {
        uint32_t key;          // the word plus 1, or 0 if it is free
        uint32_t points;       // a bit for each point of the strip that has the word
        uint32_t first_weight; // theirs follow each other
    };

    static constexpr uint32_t ENTRIES_PER_TERM = 4;
    static constexpr size_t TERM_BYTES = ENTRIES_PER_TERM * sizeof(Entry) + sizeof(double);

    // A strip's words, in a hash table with linear probing that is at most a quarter full.
    struct Table {
        Entry *entries;
        uint32_t size;

        __device__ uint32_t home(uint32_t word) const {
            return __umulhi(word * 0x9E3779B1, size);
        }
        __device__ uint32_t after(uint32_t index) const {
            return index + 1 == size ? 0 : index + 1;
        }
        // `entry` is the one at the word's home. A word that is absent has no points.
        __device__ Entry find(uint32_t word, Entry entry) const {
            for (uint32_t index = home(word); entry.key != 0 && entry.key != word + 1;)
                entry = entries[index = after(index)];
            return entry;
        }
    };

    struct View {
        Table *tables; // at the bundle where a strip starts
        double *weights;
    };

    // Of their tally, if they have one. Does nothing if they are already of these queries.
    Status compute(const DeviceBlock &queries, Error *error);

    // For when the queries change.
    void forget() {
        is_current_ = false;
    }

    View view() const {
        return {tables_.items(), weights_.items()};
    }

  private:
    DeviceArray<Table> tables_;
    DeviceArray<Entry> entries_;
    DeviceArray<double> weights_;
    DeviceArray<uint32_t> terms_used_;
    bool is_current_ = false;
};
