// The queries' half of the bounds: the maxima over each member's rows.
#pragma once

#include "gpu/table/rows.cuh"

constexpr unsigned GATHER_MEMBERS = 2 * TEAMS;

// Over the points of slots [first, end) of a query, whose columns start at `levels`.
template <typename Level>
__device__ uint64_t sum_levels(const Block &queries, const Level *levels, uint32_t first, uint32_t end) {
    if (queries.is_tally) {
        uint64_t sum = 0;
        for (uint32_t slot = first; slot < end; slot++)
            sum += uint64_t{levels[(slot - first) / COLUMN_SLOTS<Level>]} * points_at_slot(&queries, slot);
        return sum;
    }
    uint32_t sum = 0;
#pragma unroll 4
    for (uint32_t slot = first; slot < end; slot += COLUMN_SLOTS<Level>)
        sum += *levels++ * min(end - slot, COLUMN_SLOTS<Level>);
    return sum;
}

// A team for each member finds its maxima in one panel. Then a thread for each member and query sums them. A
// long member has a thread block to itself, whose teams share its bundles.
template <typename Level, bool IS_LONG>
__global__ void __launch_bounds__(THREADS)
    gather_levels(Block block, Block queries, Pass pass, uint32_t from_member, uint32_t first_track,
                  StsBound bound, const Level *table, uint32_t *bounds) {
    constexpr unsigned PANEL_SLOTS = ROW_LEVELS<Level> * COLUMN_SLOTS<Level>;
    __shared__ uint32_t best[GATHER_MEMBERS][ROW_BYTES / 4 + 1];
    const uint32_t first_slot = pass.first + blockIdx.y * PANEL_SLOTS;
    const uint32_t end_slot = min(first_slot + PANEL_SLOTS, pass.end);
    const uint32_t first_query = queries.bundle_owner[first_slot / BUNDLE_SLOTS];
    const uint32_t query_count = queries.bundle_owner[(end_slot - 1) / BUNDLE_SLOTS] + 1 - first_query;
    constexpr unsigned MEMBERS = IS_LONG ? 1 : GATHER_MEMBERS;
    const uint32_t first_member = from_member + blockIdx.x * MEMBERS;
    const size_t part = threadIdx.x % TEAM;
    const bool has_columns = first_slot + part * (PANEL_SLOTS / TEAM) < end_slot;
    const uint4 *panel =
        reinterpret_cast<const uint4 *>(table) + size_t{blockIdx.y} * block.place_count * TEAM;

    for (unsigned i = threadIdx.x / TEAM; i < GATHER_MEMBERS; i += TEAMS) {
        const uint32_t member = first_member + i % MEMBERS;
        const bool wanted = has_columns && member < block.stat.count &&
                            may_be_partner(first_track, block.stat.trajectory[member]);
        const uint4 row =
            wanted ? best_row<Level>(block, member, panel + part, i / MEMBERS, GATHER_MEMBERS / MEMBERS)
                   : uint4{};
        best[i][4 * part] = row.x;
        best[i][4 * part + 1] = row.y;
        best[i][4 * part + 2] = row.z;
        best[i][4 * part + 3] = row.w;
    }
    __syncthreads();

    if (IS_LONG) {
        for (unsigned column = threadIdx.x; column < ROW_LEVELS<Level>; column += THREADS) {
            Level &kept = reinterpret_cast<Level *>(best[0])[column];
            for (unsigned i = 1; i < GATHER_MEMBERS; i++)
                kept = static_cast<Level>(
                    max(uint32_t{kept}, uint32_t{reinterpret_cast<const Level *>(best[i])[column]}));
        }
        __syncthreads();
    }

    for (unsigned i = threadIdx.x; i < query_count * MEMBERS; i += THREADS) {
        const uint32_t query = first_query + i / MEMBERS;
        const auto *levels = reinterpret_cast<const Level *>(best[i % MEMBERS]);
        const uint32_t first = max(queries.stat.first_slot[query], first_slot);
        const uint32_t end = min(queries.stat.first_slot[query] + queries.stat.length[query], end_slot);
        const uint64_t sum =
            sum_levels(queries, levels + (first - first_slot) / COLUMN_SLOTS<Level>, first, end);
        if (sum > 0)
            atomicAdd(&bounds[size_t{query} * block.stat.count + first_member + i % MEMBERS],
                      half_bound(&bound, sum, queries.stat.point_count[query]));
    }
}
