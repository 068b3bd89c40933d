// Makes a nearest table (query/device/all_pairs.h), which is [panel][place][member of the panel].
#pragma once

#include "gpu/table/rows.cuh"
#include "query/device/all_pairs.h"

static_assert(COHORT_STEP == ROW_BYTES, "a cohort is whole panels");

struct NearestTable {
    Block block;
    Cohort cohort;
    uint32_t places;
    uint8_t *levels;

    __host__ __device__ uint32_t panels() const {
        return (cohort.count + ROW_BYTES - 1) / ROW_BYTES;
    }
    __device__ uint8_t *panel(uint32_t number) const {
        return levels + size_t{number} * places * ROW_BYTES;
    }
    // The track number of a panel's member, or UINT32_MAX if the member is masked or past the cohort.
    __device__ uint32_t track(uint32_t panel_number, uint32_t index) const {
        const uint32_t in_cohort = panel_number * ROW_BYTES + index;
        return in_cohort < cohort.count ? block.stat.trajectory[cohort.first + in_cohort] : UINT32_MAX;
    }
};

// `levels` has the levels of the block's places against the table's places from `first_place` on. A thread
// block finds the maxima of one panel of members in one panel of those levels, and turns them from rows of
// members into rows of places.
__global__ void __launch_bounds__(THREADS)
    tabulate(const __grid_constant__ NearestTable table, uint32_t first_place, const uint8_t *levels) {
    constexpr unsigned WORDS = ROW_BYTES / 4;
    __shared__ uint32_t best[4][WORDS][WORDS + 1]; // [member % 4][member / 4][word of the row]
    const size_t part = threadIdx.x % TEAM;
    const auto *rows =
        reinterpret_cast<const uint4 *>(levels) + size_t{blockIdx.y} * table.block.place_count * TEAM;
    for (unsigned i = threadIdx.x / TEAM; i < ROW_BYTES; i += TEAMS) {
        const uint32_t member = table.cohort.first + blockIdx.x * ROW_BYTES + i;
        const uint4 row = table.track(blockIdx.x, i) != UINT32_MAX
                              ? best_row<uint8_t>(table.block, member, rows + part, 0, 1)
                              : uint4{};
        uint32_t *words = best[i % 4][i / 4] + 4 * part;
        words[0] = row.x, words[1] = row.y, words[2] = row.z, words[3] = row.w;
    }
    __syncthreads();
    const unsigned thread = threadIdx.x % WARP;
    for (unsigned word = threadIdx.x / WARP; word < WORDS; word += THREADS / WARP) {
#pragma unroll
        for (unsigned i = 0; i < 4; i++) {
            const uint32_t place = first_place + blockIdx.y * ROW_BYTES + 4 * word + i;
            const unsigned both = 0x40 + 0x11 * i; // byte i of two words
            const uint32_t turned =
                __byte_perm(__byte_perm(best[0][thread][word], best[1][thread][word], both),
                            __byte_perm(best[2][thread][word], best[3][thread][word], both), 0x5410);
            if (place < table.places)
                store_streaming(
                    reinterpret_cast<uint32_t *>(table.panel(blockIdx.x) + size_t{place} * ROW_BYTES) +
                        thread,
                    turned);
        }
    }
}
