// Where each word occurs in each strip of the queries: what the kernels for single pairs look words up in.
#pragma once

#include "gpu/device_block.cuh"

// A strip is so many consecutive points of a trajectory, one for each thread of a warp.
constexpr unsigned STRIP_POINTS = WARP;

class Postings {
  public:
    struct alignas(16) Posting {
        uint32_t word, slot, term;
        uint32_t next; // in its bucket; 0 for none
    };

    // A hash table with chains. The buckets of a strip lie together, and may be shared with its neighbours.
    struct View {
        uint32_t *buckets;
        Posting *postings;
        uint32_t buckets_per_slot;

        __device__ uint32_t &bucket(uint32_t strip_slot, uint32_t word) const {
            return buckets[size_t{strip_slot} * buckets_per_slot +
                           __umulhi(word * 0x9E3779B1, STRIP_POINTS * buckets_per_slot)];
        }

        // Calls visit(point of the strip, term) for each point that has the word, of the `count` from a slot.
        template <typename Visit>
        __device__ void for_each(uint32_t strip_slot, uint32_t count, uint32_t word, Visit visit) const {
            for (uint32_t next = bucket(strip_slot, word); next != 0;) {
                const Posting posting = postings[next];
                if (posting.word == word && posting.slot - strip_slot < count)
                    visit(posting.slot - strip_slot, posting.term);
                next = posting.next;
            }
        }
    };

    // Does nothing if they are already of these queries.
    Status compute(const DeviceBlock &queries, Error *error);

    // For when the queries change.
    void forget() {
        buckets_per_slot_ = 0;
    }

    View view() const {
        return {numbers_.items() + 1, postings_.items(), buckets_per_slot_};
    }

  private:
    DeviceArray<uint32_t> numbers_; // the postings used, then the buckets
    DeviceArray<Posting> postings_;
    uint32_t buckets_per_slot_ = 0;
};
