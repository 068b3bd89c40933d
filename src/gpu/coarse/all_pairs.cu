// Bounds all pairs, as query/device/all_pairs.h sets out.
#include <numeric>

#include "gpu/coarse/cross.cuh"
#include "gpu/coarse/fill.cuh"
#include "gpu/gpu.cuh"

namespace {

constexpr size_t MOST_SHEETS = 8;
// The most instructions that reading one entry of a nearest table takes as long as.
constexpr uint32_t ENTRY_OPERATIONS = 8;

struct AllPairsSpace {
    DeviceArray<uint8_t> tables[2];
    DeviceArray<RankKey> keys;
    DeviceArray<unsigned long long> ceilings;
    DeviceArray<uint32_t> counts;
    DeviceArray<uint64_t> starts;
    DeviceArray<char> sheets; // of the levels that a nearest table is made from, and then their words
};

__global__ void open_shortlists(DeviceShortlists lists, uint32_t count, RankKey floor) {
    if (thread_number() < count) {
        lists.ceilings[thread_number()] = floor;
        lists.counts[thread_number()] = 0;
    }
}

// A warp for each track.
__global__ void pack_shortlists(DeviceShortlists lists, uint32_t count, const uint64_t *starts,
                                RankKey *packed) {
    const size_t track = thread_number() / WARP;
    for (unsigned i = threadIdx.x % WARP; track < count && i < lists.counts[track]; i += WARP)
        packed[starts[track] + i] = lists.keys[track * lists.room + i];
}

// The other block's places take the part of the queries' slots, a few sheets at a time.
Status make_table(Gpu &gpu, const Crossing &crossing, unsigned side, const NearestTable &table,
                  DeviceArray<char> &memory, Error *error) {
    CoarseFill fill = {gpu.resident[table.cohort.block].side(),
                       {gpu.resident[crossing.cohorts[1 - side].block].view, {}},
                       crossing.bounds[side],
                       nullptr,
                       nullptr,
                       nullptr};
    fill.columns.block.slot_place = nullptr;
    const size_t sheet_bytes = size_t{table.block.place_count} * COARSE_SHEET;
    const auto bytes_for = [&](size_t sheets) {
        return sheets * sheet_bytes +
               (crossing.with_words ? coarse_words_bytes(fill.columns.block, sheets) : 0);
    };
    size_t sheets = MOST_SHEETS;
    memory.release();
    while (sheets > 1 && bytes_for(sheets) > (gpu.limit - gpu.used) / 2)
        sheets--;
    TRY(memory.reserve(bytes_for(sheets), error));
    fill.levels = reinterpret_cast<uint8_t *>(memory.items());
    for (uint32_t first = 0; first < table.places; first = fill.columns.pass.end) {
        fill.columns.pass = {first,
                             static_cast<uint32_t>(MIN(first + sheets * COARSE_SHEET, size_t{table.places}))};
        TRY(fill_coarse_levels(fill, crossing.with_words ? memory.items() + sheets * sheet_bytes : nullptr,
                               error));
        tabulate<<<dim3(table.panels(), blocks_for(fill.columns.pass.slots(), ROW_BYTES)), THREADS>>>(
            table, first, fill.levels);
        CHECK_LAUNCH();
        TRY(wait_and_poll(gpu, error));
    }
    return TRAJDB_OK;
}

// Each launch doubles the partners that a member has met, and so adds about as many keys as a shortlist
// keeps.
Status cross_diagonals(Gpu &gpu, const CohortCrossing &work, Error *error) {
    Diagonals diagonals = {MAX(work.tables[0].panels(), work.tables[1].panels()), 0, 0};
    constexpr double GOLDEN_SHARE = 0.382;
    for (diagonals.stride = static_cast<uint32_t>(diagonals.count * GOLDEN_SHARE) + 1;
         std::gcd(diagonals.stride, diagonals.count) != 1;)
        diagonals.stride++;
    uint64_t entries = 0; // of a diagonal
    for (const NearestTable &table : work.tables) {
        const uint32_t *first_slot =
            gpu.resident[table.cohort.block].host->stat.first_slot + table.cohort.first;
        entries += uint64_t{first_slot[table.cohort.count] - first_slot[0]} * ROW_BYTES;
    }
    const uint64_t most = point_pairs_per_launch(gpu.launch_limit, ENTRY_OPERATIONS, false) / entries;
    for (uint32_t count = 1; diagonals.first < diagonals.count; diagonals.first += count) {
        count = static_cast<uint32_t>(
            MAX(MIN(uint64_t{MIN(diagonals.first, diagonals.count - diagonals.first)}, most), 1UL));
        cross_cohorts<<<dim3(count, work.tables[0].panels()), THREADS>>>(work, diagonals);
        CHECK_LAUNCH();
        for (unsigned side = 0; side < (work.is_one_cohort ? 1 : 2); side++) {
            const NearestTable &table = work.tables[side];
            trim_shortlists<<<table.cohort.count, TRIM_THREADS, work.lists.room * sizeof(RankKey)>>>(
                table.block.stat.trajectory + table.cohort.first, work.lists);
            CHECK_LAUNCH();
        }
        TRY(wait_and_poll(gpu, error));
    }
    return TRAJDB_OK;
}

Status cross(Gpu &gpu, const Crossing &crossing, AllPairsSpace &space, DeviceShortlists lists, Error *error) {
    CohortCrossing work = {{}, is_within_one_cohort(&crossing), lists};
    for (unsigned side = 0; side < 2; side++) {
        const Cohort cohort = crossing.cohorts[side];
        work.tables[side] = {gpu.resident[cohort.block].view, cohort,
                             gpu.resident[crossing.cohorts[1 - side].block].view.place_count,
                             space.tables[work.is_one_cohort ? 0 : side].items()};
        if (side == 0 ? !crossing.has_first_table : !work.is_one_cohort)
            TRY(make_table(gpu, crossing, side, work.tables[side], space.sheets, error));
    }
    return cross_diagonals(gpu, work, error);
}

// The first table is done with, and gives its memory to the packed keys.
Status hand_over(AllPairsSpace &space, DeviceShortlists on_device, uint32_t tracks, Shortlists *lists,
                 Error *error) {
    TRY(ARRAY_RESIZE(lists->ceilings, tracks, error));
    TRY(ARRAY_RESIZE(lists->starts, size_t{tracks} + 1, error));
    auto *counts = reinterpret_cast<uint32_t *>(lists->ceilings.items);
    TRY(space.counts.download(counts, tracks, error));
    lists->starts.items[0] = 0;
    for (size_t track = 0; track < tracks; track++)
        lists->starts.items[track + 1] = lists->starts.items[track] + counts[track];
    TRY(space.ceilings.download(reinterpret_cast<unsigned long long *>(lists->ceilings.items), tracks,
                                error));
    TRY(ARRAY_RESIZE(lists->keys, lists->starts.items[tracks], error));
    TRY(space.starts.upload(lists->starts.items, tracks, error));
    pack_shortlists<<<blocks_for(size_t{tracks} * WARP), THREADS>>>(
        on_device, tracks, space.starts.items(), reinterpret_cast<RankKey *>(space.tables[0].items()));
    CHECK_LAUNCH();
    return space.tables[0].download(reinterpret_cast<uint8_t *>(lists->keys.items),
                                    lists->keys.count * sizeof(RankKey), error);
}

} // namespace

size_t tabulating_bytes(const Block *blocks, size_t count) {
    size_t levels = 0;
    size_t words = 0;
    for (const Block *block = blocks; block < blocks + count; block++) {
        levels = MAX(levels, size_t{block->place_count} * COARSE_SHEET);
        words = MAX(words, coarse_words_bytes(*block, 1));
    }
    return levels + words;
}

Status gpu_make_shortlists(Backend *backend, const AllPairs *plan, Shortlists *lists, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    AllPairsSpace space;
    const size_t tracks = plan->track_count;
    const uint32_t room = shortlist_room(plan->kept);
    // Allocating takes long, so the workspace stays unless its memory is needed.
    const size_t list_bytes = tracks * (room + plan->kept) * sizeof(RankKey);
    if (gpu->is_tight ||
        2 * (plan->table_bytes[0] + plan->table_bytes[1] + list_bytes) > gpu->limit - gpu->used)
        static_cast<Workspace &>(*gpu) = Workspace();
    TRY(space.tables[0].reserve(MAX(plan->table_bytes[0], tracks * plan->kept * sizeof(RankKey)), error));
    TRY(space.tables[1].reserve(plan->table_bytes[1], error));
    TRY(space.keys.reserve(tracks * room, error));
    TRY(space.ceilings.reserve(tracks, error));
    TRY(space.counts.reserve(tracks, error));
    const Kinship *kinship = nullptr;
    TRY(send_kinship(*gpu, plan->kinship, &kinship, error));
    const DeviceShortlists on_device = {
        plan->partners,      kinship, plan->kept, room, space.keys.items(), space.ceilings.items(),
        space.counts.items()};
    open_shortlists<<<blocks_for(tracks), THREADS>>>(on_device, plan->track_count, plan->floor);
    CHECK_LAUNCH();
    for (const Crossing *crossing = plan->crossings; crossing < plan->crossings + plan->crossing_count;
         crossing++)
        TRY(cross(*gpu, *crossing, space, on_device, error));
    return hand_over(space, on_device, plan->track_count, lists, error);
}
