// Goes through the rows that a member's places have in one panel of a table.
#pragma once

#include "gpu/table/layout.cuh"

// A team of threads reads a row.
constexpr unsigned TEAM = ROW_BYTES / sizeof(uint4);
constexpr unsigned TEAMS = THREADS / TEAM;

struct BundlePlaces {
    uint32_t at[BUNDLE_SLOTS];

    __device__ BundlePlaces(const Block &block, uint32_t first_slot) {
        const uint4 low = __ldg(reinterpret_cast<const uint4 *>(block.slot_place + first_slot));
        const uint4 high = __ldg(reinterpret_cast<const uint4 *>(block.slot_place + first_slot) + 1);
        at[0] = low.x, at[1] = low.y, at[2] = low.z, at[3] = low.w;
        at[4] = high.x, at[5] = high.y, at[6] = high.z, at[7] = high.w;
    }
};

// The maxima of four levels, or of two. There is no instruction for the maxima of bytes, but the larger of
// two halves has the larger top byte.
template <typename Level> struct WordMaxima {
    uint32_t best = 0, best_shifted = 0;

    __device__ void raise(uint32_t levels) {
        best = __vmaxu2(best, levels);
        if (IS_COARSE<Level>)
            best_shifted = __vmaxu2(best_shifted, levels << 8);
    }
    __device__ uint32_t levels() const {
        constexpr unsigned TOP_BYTES = 0x3715; // of the second word, then the first, for each half
        return IS_COARSE<Level> ? __byte_perm(best, best_shifted, TOP_BYTES) : best;
    }
};

// The maxima over the rows of every `step`-th bundle of a member, of the thread's part of them.
template <typename Level>
__device__ uint4 best_row(const Block &block, uint32_t member, const uint4 *table, uint32_t first_bundle,
                          uint32_t step) {
    WordMaxima<Level> x, y, z, w;
    const uint32_t end_slot = block.stat.first_slot[member + 1];
    for (uint32_t slot = block.stat.first_slot[member] + first_bundle * BUNDLE_SLOTS; slot < end_slot;
         slot += step * BUNDLE_SLOTS) {
        const BundlePlaces places(block, slot);
        uint4 rows[BUNDLE_SLOTS];
#pragma unroll
        for (unsigned i = 0; i < BUNDLE_SLOTS; i++)
            rows[i] = __ldg(table + size_t{places.at[i]} * TEAM);
#pragma unroll
        for (const uint4 &row : rows)
            x.raise(row.x), y.raise(row.y), z.raise(row.z), w.raise(row.w);
    }
    return make_uint4(x.levels(), y.levels(), z.levels(), w.levels());
}

template <typename Level> constexpr unsigned THREAD_LEVELS = sizeof(uint4) / sizeof(Level);

// Adds up the thread's part of the rows of a member's points. The member must not have a tally, and the sums
// must fit in 32 bits.
template <typename Level>
__device__ void sum_rows(const Block &block, uint32_t member, const uint4 *table, uint32_t *sums) {
    // Whole words are added. Taking away the sums of their odd levels leaves the sums of their even levels.
    constexpr unsigned BITS = 8 * sizeof(Level);
    constexpr uint32_t MOST_SLOTS = IS_COARSE<Level> ? 256 : 1 << 16;
    const uint32_t end = block.stat.first_slot[member] + block.stat.length[member];
    for (uint32_t start = block.stat.first_slot[member]; start < end; start += MOST_SLOTS) {
        uint32_t whole[4] = {}, odd[4] = {};
        for (uint32_t slot = start; slot < min(start + MOST_SLOTS, end); slot += BUNDLE_SLOTS) {
            const BundlePlaces places(block, slot);
            uint4 rows[BUNDLE_SLOTS];
#pragma unroll
            for (unsigned i = 0; i < BUNDLE_SLOTS; i++)
                rows[i] = slot + i < end ? __ldg(table + size_t{places.at[i]} * TEAM) : uint4{};
#pragma unroll
            for (const uint4 &row : rows) {
                const uint32_t words[] = {row.x, row.y, row.z, row.w};
#pragma unroll
                for (unsigned i = 0; i < 4; i++) {
                    whole[i] += words[i];
                    odd[i] += __byte_perm(words[i], 0, IS_COARSE<Level> ? 0x4341 : 0x4432);
                }
            }
        }
#pragma unroll
        for (size_t i = 0; i < 4; i++) {
            const uint32_t even = whole[i] - (odd[i] << BITS);
            if constexpr (IS_COARSE<Level>) {
                sums[4 * i] += even & 0xFFFF;
                sums[4 * i + 1] += odd[i] & 0xFFFF;
                sums[4 * i + 2] += even >> 16;
                sums[4 * i + 3] += odd[i] >> 16;
            } else {
                sums[2 * i] += even;
                sums[2 * i + 1] += odd[i];
            }
        }
    }
}
