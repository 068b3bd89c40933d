// The scan with words. Each distinct place meets each query slot once, in a table of 16-bit levels; a
// trajectory's best levels are then the maxima over its places' rows.
#include "gpu/gpu.cuh"
#include "gpu/lanes.cuh"

namespace {

// Eight threads, a team, cover a panel of slots. A panel's table has a cache line for each place, and
// is gathered on its own, so that it stays in the L2 cache.
constexpr unsigned TEAM = 8;
constexpr unsigned PANEL_SLOTS = TEAM * LANE_SLOTS;
constexpr unsigned TEAMS = THREADS / TEAM;
constexpr unsigned PLACES_PER_BLOCK = 16 * TEAMS;
constexpr unsigned MEMBERS_PER_BLOCK = 2 * TEAMS;

// So many queries share the table of each place's best level, one for each thread of a warp.
constexpr unsigned GROUP_QUERIES = WARP;
// Enough for a group of typical queries.
constexpr unsigned MAX_PASS_SLOTS = 32 * PANEL_SLOTS;

struct Tables {
    uint4 *levels;     // [panel][place][thread of a team]
    uint32_t *nearest; // [place][query of the group]
    uint32_t first_query;
};

// Consecutive thread blocks take the panels of the same places, and so read neighbouring products.
__global__ void __launch_bounds__(THREADS)
    fill_levels(Block block, const float4 *__restrict__ places, Block queries, const float4 *query_offsets,
                Pass pass, const float *__restrict__ products, StsBound bound, Tables tables) {
    const unsigned panels = pass.width / PANEL_SLOTS;
    const size_t panel = blockIdx.x % panels;
    const size_t column = panel * PANEL_SLOTS + size_t{threadIdx.x % TEAM} * LANE_SLOTS;
    const Lane<TEAM> lane(queries, pass.first + column, pass.end);
    float3 points[LANE_SLOTS];
    load_lane(points, queries, query_offsets, pass.first + column, lane.owner);

    const uint32_t first_place = blockIdx.x / panels * PLACES_PER_BLOCK;
    const uint32_t end_place = min(first_place + PLACES_PER_BLOCK, block.place_count);
#pragma unroll 2
    for (uint32_t start = first_place; start < end_place; start += TEAMS) {
        // Teams past the last place repeat it, so that the warp stays together.
        const size_t place = min(start + threadIdx.x / TEAM, end_place - 1);
        const float4 offset = places[place];
        const auto *row = reinterpret_cast<const float4 *>(
            products + size_t{__float_as_uint(offset.w)} * pass.width + column);
        const float4 low = row[0];
        const float4 high = row[1];
        const float dots[LANE_SLOTS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
        uint32_t levels[LANE_SLOTS];
        uint32_t largest = 0;
#pragma unroll
        for (unsigned i = 0; i < LANE_SLOTS; i++) {
            levels[i] = level_of(bound, chord_squared(points[i], offset), dots[i]);
            largest = max(largest, levels[i]);
        }
        tables.levels[(panel * block.place_count + place) * TEAM + threadIdx.x % TEAM] =
            make_uint4(levels[0] | levels[1] << 16, levels[2] | levels[3] << 16, levels[4] | levels[5] << 16,
                       levels[6] | levels[7] << 16);
        largest = lane.reduce(largest, [](uint32_t a, uint32_t b) { return max(a, b); });
        if (lane.leads && largest > 0)
            atomicMax(&tables.nearest[place * GROUP_QUERIES + (lane.owner - tables.first_query)], largest);
    }
}

// The queries' half of the bounds: a team for each member.
__global__ void __launch_bounds__(THREADS)
    gather_levels(Block block, Block queries, Pass pass, const uint4 *__restrict__ levels, uint32_t *bounds) {
    const size_t panel = blockIdx.y;
    const Lane<TEAM> lane(queries, pass.first + panel * PANEL_SLOTS + size_t{threadIdx.x % TEAM} * LANE_SLOTS,
                          pass.end);
    const uint4 *table = levels + panel * block.place_count * TEAM + threadIdx.x % TEAM;

    for (uint32_t step = 0; step < MEMBERS_PER_BLOCK; step += TEAMS) {
        const uint32_t member = blockIdx.x * MEMBERS_PER_BLOCK + step + threadIdx.x / TEAM;
        const bool wanted = member < block.stat.count && lane.owner != NO_OWNER;
        const uint32_t end_slot = wanted ? block.stat.first_slot[member + 1] : 0;
        uint4 best = {};
        for (uint32_t slot = wanted ? block.stat.first_slot[member] : 0; slot < end_slot;
             slot += LANE_SLOTS) {
            const uint4 low = __ldg(reinterpret_cast<const uint4 *>(block.slot_place + slot));
            const uint4 high = __ldg(reinterpret_cast<const uint4 *>(block.slot_place + slot) + 1);
            const uint32_t places[LANE_SLOTS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
            uint4 rows[LANE_SLOTS];
#pragma unroll
            for (unsigned i = 0; i < LANE_SLOTS; i++)
                rows[i] = table[size_t{places[i]} * TEAM];
#pragma unroll
            for (const uint4 &row : rows)
                best = make_uint4(__vmaxu2(best.x, row.x), __vmaxu2(best.y, row.y), __vmaxu2(best.z, row.z),
                                  __vmaxu2(best.w, row.w));
        }
        const uint32_t unpacked[LANE_SLOTS] = {best.x & 0xFFFF, best.x >> 16, best.y & 0xFFFF, best.y >> 16,
                                               best.z & 0xFFFF, best.z >> 16, best.w & 0xFFFF, best.w >> 16};
        lane.add_to_bound(unpacked, wanted, bounds, size_t{lane.owner} * block.stat.count + member);
    }
}

// The members' half: a warp for each member, and in it a thread for each query of the group.
__global__ void __launch_bounds__(THREADS) sum_nearest(Block block, const uint32_t *__restrict__ nearest,
                                                       uint32_t query_count, uint32_t *group_bounds) {
    const size_t member = thread_number() / WARP;
    const uint32_t query = threadIdx.x % WARP;
    if (member >= block.stat.count || query >= query_count)
        return;
    const uint32_t *place = block.slot_place + block.stat.first_slot[member];
    const uint32_t point_count = block.stat.point_count[member];
    uint64_t sum = 0;
#pragma unroll 8
    for (uint32_t point = 0; point < point_count; point++)
        sum += nearest[size_t{place[point]} * GROUP_QUERIES + query];
    atomicAdd(&group_bounds[size_t{query} * block.stat.count + member],
              bound_share(static_cast<float>(sum), bound_per_level(point_count)));
}

uint32_t pass_slots(const Gpu &gpu, const Block &block) {
    const size_t slot_bytes = block.place_count * sizeof(uint16_t) + block.vector_count * sizeof(float);
    const size_t fitting = gpu.table_bytes / slot_bytes / PANEL_SLOTS * PANEL_SLOTS;
    return static_cast<uint32_t>(MAX(MIN(fitting, size_t{MAX_PASS_SLOTS}), size_t{PANEL_SLOTS}));
}

Status scan_pass(Gpu &gpu, const DeviceBlock &block, const StsBound &bound, Pass pass, Tables tables,
                 Error *error) {
    const Block &queries = gpu.queries.view;
    const unsigned panels = pass.width / PANEL_SLOTS;
    TRY(monitor_poll(gpu.monitor, error));
    TRY(gpu.text.compute(block.view, queries, pass, error));
    fill_levels<<<blocks_for(block.view.place_count, PLACES_PER_BLOCK) * panels, THREADS>>>(
        block.view, block.offsets.items(), queries, gpu.queries.offsets.items(), pass, gpu.text.products(),
        bound, tables);
    CHECK_LAUNCH();
    gather_levels<<<dim3(blocks_for(block.view.stat.count, MEMBERS_PER_BLOCK), panels), THREADS>>>(
        block.view, queries, pass, tables.levels, gpu.bounds.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

} // namespace

Status reserve_tables(Gpu &gpu, const Block &block, Error *error) {
    const size_t width = pass_slots(gpu, block);
    TRY(gpu.levels.reserve(block.place_count * width / LANE_SLOTS, error));
    TRY(gpu.nearest.reserve(size_t{block.place_count} * GROUP_QUERIES, error));
    return gpu.text.prepare(block, block.vector_count * width, error);
}

Status scan_through_tables(Gpu &gpu, const DeviceBlock &block, const StsBound &bound, Error *error) {
    const StatInfoTable &queries = gpu.queries.host->stat;
    const uint32_t members = block.view.stat.count;
    const uint32_t width = pass_slots(gpu, block.view);
    for (uint32_t first_query = 0; first_query < queries.count; first_query += GROUP_QUERIES) {
        const uint32_t query_count = MIN(queries.count - first_query, GROUP_QUERIES);
        const uint32_t end_slot = queries.first_slot[first_query + query_count];
        TRY(gpu.nearest.fill_with_zeros(size_t{block.view.place_count} * GROUP_QUERIES, error));
        const Tables tables = {gpu.levels.items(), gpu.nearest.items(), first_query};
        for (uint32_t first = queries.first_slot[first_query]; first < end_slot; first += width) {
            const uint32_t slots = MIN(end_slot - first, width);
            const Pass pass = {first, first + slots, static_cast<uint32_t>(round_up(slots, PANEL_SLOTS))};
            TRY(scan_pass(gpu, block, bound, pass, tables, error));
        }
        sum_nearest<<<blocks_for(members, THREADS / WARP), THREADS>>>(
            block.view, tables.nearest, query_count, gpu.bounds.items() + size_t{first_query} * members);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}
