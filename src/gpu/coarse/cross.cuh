// Bounds the pairs of two cohorts by their nearest tables, and keeps the best keys on shortlists.
#pragma once

#include "gpu/coarse/tabulate.cuh"

struct DeviceShortlists {
    Partners partners;
    const Kinship *kinship;
    uint32_t kept, room;
    RankKey *keys; // [track][room]
    unsigned long long *ceilings;
    uint32_t *counts; // which go past the room when keys have been turned away

    __device__ void offer(uint32_t track, uint32_t partner, uint32_t bound) const {
        const RankKey key = bound_key(bound, partner);
        if (!are_partners(partners, track, partner) || key <= __ldcg(ceilings + track) ||
            !are_kin(kinship, track, partner))
            return;
        const uint32_t index = atomicAdd(counts + track, 1);
        if (index < room)
            keys[size_t{track} * room + index] = key;
        else
            atomicMax(ceilings + track, key);
    }
};

// The pairs of panels are taken in diagonals, each of which gives every member up to two panels of new
// partners. Members lie in the order of their lengths, so the diagonals are taken in strides, and the first
// few are then a fair sample.
struct Diagonals {
    uint32_t count, stride, first;
};

struct CohortCrossing {
    NearestTable tables[2];
    bool is_one_cohort;
    DeviceShortlists lists;
};

// The halves that the points of one member of a side give, against the thread's few members of the other
// side.
__device__ inline void sum_halves(const CohortCrossing &crossing, unsigned side, const uint32_t *panels,
                                  unsigned index, uint32_t *halves) {
    const NearestTable &own = crossing.tables[side];
    const uint32_t member = own.cohort.first + panels[side] * ROW_BYTES + index;
    const auto *rows = reinterpret_cast<const uint4 *>(crossing.tables[1 - side].panel(panels[1 - side]));
    sum_rows<uint8_t>(own.block, member, rows + threadIdx.x % TEAM, halves);
    const float per_level = bound_per_level(COARSE_ONE, own.block.stat.point_count[member]);
#pragma unroll
    for (unsigned i = 0; i < THREAD_LEVELS<uint8_t>; i++)
        halves[i] = __float2uint_ru(static_cast<float>(halves[i]) * per_level);
}

// A thread block takes a panel of each cohort, and a team takes one member at a time.
__global__ void __launch_bounds__(THREADS, 3)
    cross_cohorts(const __grid_constant__ CohortCrossing crossing, Diagonals diagonals) {
    constexpr unsigned OWN = THREAD_LEVELS<uint8_t>;
    // [member of the second panel][member of the first]. Each row is turned, so that a team reads different
    // banks.
    __shared__ alignas(16) uint16_t second_halves[ROW_BYTES][ROW_BYTES];
    __shared__ uint32_t tracks[2][ROW_BYTES], least[2][ROW_BYTES];
    const auto turned = [](unsigned row, unsigned column) { return (column + row / OWN * OWN) % ROW_BYTES; };
    const uint64_t diagonal = uint64_t{diagonals.first + blockIdx.x} * diagonals.stride;
    const uint32_t panels[] = {blockIdx.y, static_cast<uint32_t>((blockIdx.y + diagonal) % diagonals.count)};
    if (panels[1] >= crossing.tables[1].panels() || (crossing.is_one_cohort && panels[0] > panels[1]))
        return;
    static_assert(THREADS == 2 * ROW_BYTES, "a thread for each member");
    const uint32_t track = threadIdx.x < ROW_BYTES
                               ? crossing.tables[0].track(panels[0], threadIdx.x)
                               : crossing.tables[1].track(panels[1], threadIdx.x - ROW_BYTES);
    tracks[threadIdx.x / ROW_BYTES][threadIdx.x % ROW_BYTES] = track;
    least[threadIdx.x / ROW_BYTES][threadIdx.x % ROW_BYTES] =
        track == UINT32_MAX ? UINT32_MAX : least_bound_above(__ldcg(crossing.lists.ceilings + track));
    __syncthreads();

    const unsigned first_own = threadIdx.x % TEAM * OWN;
    for (unsigned b = threadIdx.x / TEAM; b < ROW_BYTES; b += TEAMS) {
        uint32_t halves[OWN] = {};
        if (tracks[1][b] != UINT32_MAX)
            sum_halves(crossing, 1, panels, b, halves);
#pragma unroll
        for (unsigned i = 0; i < OWN; i++)
            second_halves[b][turned(b, first_own) + i] = short_half(halves[i]);
    }
    __syncthreads();

    const bool is_one_panel = crossing.is_one_cohort && panels[0] == panels[1];
    for (unsigned a = threadIdx.x / TEAM; a < ROW_BYTES; a += TEAMS) {
        uint32_t bounds[OWN] = {};
        if (tracks[0][a] == UINT32_MAX)
            continue;
        sum_halves(crossing, 0, panels, a, bounds);
#pragma unroll
        for (unsigned i = 0; i < OWN; i++) {
            const unsigned b = first_own + i;
            const uint32_t bound = bounds[i] + long_half(second_halves[b][turned(first_own, a)]);
            if (bound >= least[0][a])
                crossing.lists.offer(tracks[0][a], tracks[1][b], bound);
            if (bound >= least[1][b] && !is_one_panel)
                crossing.lists.offer(tracks[1][b], tracks[0][a], bound);
        }
    }
}

constexpr unsigned TRIM_THREADS = 64;

// A thread block cuts the shortlist of one member of a cohort down to its best keys. It needs shared memory
// for a whole shortlist.
__global__ void __launch_bounds__(TRIM_THREADS)
    trim_shortlists(const uint32_t *cohort_tracks, DeviceShortlists lists) {
    extern __shared__ RankKey staged_keys[];
    const uint32_t track = cohort_tracks[blockIdx.x];
    const uint32_t count = track == UINT32_MAX ? 0 : min(lists.counts[track], lists.room);
    if (count <= lists.kept)
        return;
    RankKey *keys = lists.keys + size_t{track} * lists.room;
    for (unsigned i = threadIdx.x; i < count; i += TRIM_THREADS)
        staged_keys[i] = keys[i];
    __syncthreads();
    for (unsigned i = threadIdx.x; i < count; i += TRIM_THREADS) {
        const RankKey key = staged_keys[i];
        uint32_t better = 0;
        for (unsigned j = 0; j < count; j++)
            better += staged_keys[j] > key;
        if (better < lists.kept)
            keys[better] = key;
        if (better == lists.kept) {
            lists.ceilings[track] = max(lists.ceilings[track], static_cast<unsigned long long>(key));
            lists.counts[track] = lists.kept;
        }
    }
}
