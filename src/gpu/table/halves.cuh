// From a table of levels to bounds: the steps that a scan and a bound by groups share.
#pragma once

#include "gpu/gpu.cuh"
#include "gpu/table/gather.cuh"
#include "gpu/table/nearest.cuh"

// What those steps work on. Its blocks are views of any tallies.
struct LevelScan {
    const Job &job;
    StsBound bound;
    Side members, queries;
    Block queries_on_host;
    // A block starts with its longest members. One team would take longer over one of these than the device
    // over the rest. Only their kernels count a tally's visits.
    uint32_t long_members = 0;

    LevelScan(const Gpu &gpu, const Job &its_job, StsBound its_bound)
        : job(its_job), bound(its_bound), members(gpu.block->tally_side()), queries(gpu.queries.tally_side()),
          queries_on_host(block_of_tally(gpu.queries.host)) {
        constexpr uint32_t LONG_POINTS = 4096;
        const Block &host = *gpu.block->host;
        while (long_members < host.stat.count &&
               (host.is_giant || host.stat.point_count[long_members] >= LONG_POINTS))
            long_members++;
    }
};

// The queries whose best levels share a row of the table of nearest levels.
struct QuerySet {
    uint32_t first, count;
    char *scratch; // which starts with that table
    cudaStream_t stream;
    uint16_t *member_halves; // [query of the set][member], as short_half gives them; or null
};

template <typename Level>
Status raise_nearest(const LevelScan &scan, Pass pass, QuerySet set, const Level *bundle_best, Error *error) {
    const uint32_t places = scan.members.block.place_count;
    const uint32_t first_query = scan.queries_on_host.bundle_owner[pass.first / BUNDLE_SLOTS];
    const uint32_t query_count =
        scan.queries_on_host.bundle_owner[pass.end / BUNDLE_SLOTS - 1] + 1 - first_query;
    find_nearest<<<blocks_for(places, WARP), THREADS, 0, set.stream>>>(
        places, scan.queries.block.stat.first_slot + first_query, pass, query_count, bundle_best,
        reinterpret_cast<Level *>(set.scratch) + first_query - set.first);
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

template <typename Level>
Status add_queries_half(Gpu &gpu, const LevelScan &scan, Pass pass, QuerySet set, const Level *table,
                        Error *error) {
    const Block &block = scan.members.block;
    const unsigned panels = blocks_for(pass.slots(), ROW_LEVELS<Level> * COLUMN_SLOTS<Level>);
    if (scan.long_members > 0) {
        gather_levels<Level, true><<<dim3(scan.long_members, panels), THREADS, 0, set.stream>>>(
            block, scan.queries.block, pass, 0, scan.job.first_track, scan.bound, table, gpu.bounds.items());
        CHECK_LAUNCH();
    }
    if (scan.long_members < block.stat.count) {
        const dim3 grid(blocks_for(block.stat.count - scan.long_members, GATHER_MEMBERS), panels);
        gather_levels<Level, false><<<grid, THREADS, 0, set.stream>>>(block, scan.queries.block, pass,
                                                                      scan.long_members, scan.job.first_track,
                                                                      scan.bound, table, gpu.bounds.items());
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

template <typename Level>
Status add_members_half(Gpu &gpu, const LevelScan &scan, QuerySet set, Error *error) {
    const Block &block = scan.members.block;
    const auto *nearest = reinterpret_cast<const Level *>(set.scratch);
    uint32_t *set_bounds = gpu.bounds.items() + size_t{set.first} * block.stat.count;
    if (scan.long_members > 0) {
        sum_nearest_of_long<<<scan.long_members, WARP * WARP, 0, set.stream>>>(
            block, scan.job.first_track, scan.bound, nearest, set.count, set_bounds, set.member_halves);
        CHECK_LAUNCH();
    }
    if (scan.long_members < block.stat.count) {
        sum_nearest<<<blocks_for(block.stat.count - scan.long_members, TEAMS), THREADS, 0, set.stream>>>(
            block, scan.long_members, scan.job.first_track, scan.bound, nearest, set.count, set_bounds,
            set.member_halves);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

// Calls take_pass(pass) for the slots of a set, so many at a time, and then adds the members' half.
template <typename Level, typename TakePass>
Status scan_set(Gpu &gpu, const LevelScan &scan, QuerySet set, size_t pass_slots, TakePass take_pass,
                Error *error) {
    const uint32_t first_slot = scan.queries_on_host.stat.first_slot[set.first];
    const uint32_t end_slot = scan.queries_on_host.stat.first_slot[set.first + set.count];
    for (size_t slot = first_slot; slot < end_slot; slot += pass_slots) {
        if (slot > first_slot + pass_slots) // long queries
            TRY(wait_and_poll(gpu, error));
        TRY(take_pass(
            Pass{static_cast<uint32_t>(slot), static_cast<uint32_t>(MIN(slot + pass_slots, end_slot))}));
    }
    return add_members_half<Level>(gpu, scan, set, error);
}
