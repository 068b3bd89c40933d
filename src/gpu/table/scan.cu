// The scan through tables. Each distinct place meets each column of the queries once, in a table of levels; a
// trajectory's best levels are then the maxima over its places' rows. A fine scan has 16-bit levels and a
// slot to a column, and a coarse one has 8-bit levels and a group of slots.
#include "gpu/gpu.cuh"
#include "gpu/table/fill.cuh"
#include "gpu/table/gather.cuh"
#include "gpu/table/nearest.cuh"

namespace {

// Enough for a set of typical queries.
constexpr size_t MOST_SHEETS = 20;

// What a scan works on. Its blocks are views of any tallies.
struct LevelScan {
    const Job &job;
    StsBound bound;
    Side members, queries;
    Block queries_on_host;
    uint32_t long_members;
};

// A block starts with its longest members. One team would take longer over one of these than the device over
// the rest. Only their kernels count a tally's visits.
uint32_t count_long_members(const Block &host) {
    constexpr uint32_t LONG_POINTS = 4096;
    uint32_t count = 0;
    while (count < host.stat.count && (host.is_giant || host.stat.point_count[count] >= LONG_POINTS))
        count++;
    return count;
}

// For each place.
template <typename Level>
constexpr size_t SHEET_BYTES = (SHEET_COLUMNS + (IS_COARSE<Level> ? 0 : SHEET_BUNDLES)) * sizeof(Level);

// `gpu.scratch` holds each place's nearest levels, then the sheets, and then the rows of words.
template <typename Level> size_t words_start(const Block &block, size_t sheets) {
    return block.place_count * (ROW_BYTES + sheets * SHEET_BYTES<Level>);
}

template <typename Level> size_t bytes_for(const LevelScan &scan, size_t sheets) {
    return words_start<Level>(scan.members.block, sheets) +
           (scan.job.strategy.with_words ? word_rows_bytes(scan.queries.block, COLUMN_SLOTS<Level>, sheets)
                                         : 0);
}

template <typename Level>
Status add_queries_half(Gpu &gpu, const LevelScan &scan, Pass pass, const Level *table, Error *error) {
    const Block &block = scan.members.block;
    const unsigned panels = blocks_for(pass.columns(), ROW_LEVELS<Level>);
    if (scan.long_members > 0) {
        gather_levels<Level, true><<<dim3(scan.long_members, panels), THREADS>>>(
            block, scan.queries.block, pass, 0, scan.job.first_track, scan.bound, table, gpu.bounds.items());
        CHECK_LAUNCH();
    }
    if (scan.long_members < block.stat.count) {
        const dim3 grid(blocks_for(block.stat.count - scan.long_members, GATHER_MEMBERS), panels);
        gather_levels<Level, false><<<grid, THREADS>>>(block, scan.queries.block, pass, scan.long_members,
                                                       scan.job.first_track, scan.bound, table,
                                                       gpu.bounds.items());
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

template <typename Level>
Status add_members_half(Gpu &gpu, const LevelScan &scan, uint32_t first_query, uint32_t query_count,
                        Error *error) {
    const Block &block = scan.members.block;
    const auto *nearest = reinterpret_cast<const Level *>(gpu.scratch.items());
    uint32_t *set_bounds = gpu.bounds.items() + size_t{first_query} * block.stat.count;
    if (scan.long_members > 0) {
        sum_nearest_of_long<<<scan.long_members, WARP * WARP>>>(block, scan.job.first_track, scan.bound,
                                                                nearest, query_count, set_bounds);
        CHECK_LAUNCH();
    }
    if (scan.long_members < block.stat.count) {
        sum_nearest<<<blocks_for(block.stat.count - scan.long_members, WARP), THREADS>>>(
            block, scan.long_members, scan.job.first_track, scan.bound, nearest, query_count, set_bounds);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

template <typename Level> Status scan_pass(Gpu &gpu, const LevelScan &scan, Pass pass, Error *error) {
    const uint32_t places = scan.members.block.place_count;
    const unsigned sheets = blocks_for(pass.columns(), SHEET_COLUMNS);
    auto *table = reinterpret_cast<Level *>(gpu.scratch.items() + size_t{places} * ROW_BYTES);
    Level *bundle_best = IS_COARSE<Level> ? table : table + size_t{sheets} * places * SHEET_COLUMNS;
    WordRows words = {};
    if (scan.job.strategy.with_words)
        TRY(compute_word_rows(scan.queries.block, pass,
                              gpu.scratch.items() + words_start<Level>(scan.members.block, sheets), &words,
                              error));
    const dim3 fill_grid(blocks_for(places, size_t{FILL_WARPS} * FILL_PLACES), sheets);
    fill_levels<<<fill_grid, FILL_WARPS * WARP>>>(scan.members, scan.queries, pass, words, scan.bound, table,
                                                  bundle_best);
    CHECK_LAUNCH();

    const uint32_t first_query = scan.queries_on_host.bundle_owner[pass.first / BUNDLE_SLOTS];
    const uint32_t query_count =
        scan.queries_on_host.bundle_owner[pass.end / BUNDLE_SLOTS - 1] + 1 - first_query;
    find_nearest<<<blocks_for(divide_up(places, NEAREST_PLACES) * query_count), THREADS>>>(
        places, scan.queries.block, pass, first_query, query_count, bundle_best,
        reinterpret_cast<Level *>(gpu.scratch.items()));
    CHECK_LAUNCH();
    return add_queries_half(gpu, scan, pass, table, error);
}

template <typename Level> Status scan_sets(Gpu &gpu, const LevelScan &scan, Error *error) {
    const StatInfoTable &queries = scan.queries_on_host.stat;
    size_t sheets = MIN(divide_up(scan.queries.block.slot_count, size_t{SHEET_COLUMNS} * COLUMN_SLOTS<Level>),
                        MOST_SHEETS);
    while (sheets > 1 && bytes_for<Level>(scan, sheets) > gpu.scratch_limit)
        sheets--;
    const auto pass_slots = static_cast<uint32_t>(sheets * SHEET_COLUMNS * COLUMN_SLOTS<Level>);
    TRY(gpu.scratch.reserve(bytes_for<Level>(scan, sheets), error));
    for (uint32_t first_query = 0; first_query < queries.count; first_query += ROW_LEVELS<Level>) {
        const uint32_t query_count = MIN(queries.count - first_query, ROW_LEVELS<Level>);
        const uint32_t first_slot = queries.first_slot[first_query];
        const uint32_t end_slot = queries.first_slot[first_query + query_count];
        for (uint32_t slot = first_slot; slot < end_slot; slot += pass_slots) {
            if (slot > first_slot + pass_slots) // long queries
                TRY(wait_and_poll(gpu, error));
            TRY(scan_pass<Level>(gpu, scan, {slot, MIN(slot + pass_slots, end_slot), COLUMN_SLOTS<Level>},
                                 error));
        }
        TRY(add_members_half<Level>(gpu, scan, first_query, query_count, error));
    }
    return TRAJDB_OK;
}

} // namespace

const size_t LEAST_TABLE_BYTES = ROW_BYTES + SHEET_BYTES<uint16_t>;
const size_t BEST_TABLE_BYTES = ROW_BYTES + (MOST_SHEETS + 2) * SHEET_BYTES<uint16_t>; // two for the words

Status scan_by_levels(Gpu &gpu, const Job &job, bool is_coarse, Error *error) {
    const LevelScan scan = {job,
                            is_coarse ? job.model.coarse : job.model.fine,
                            gpu.block->tally_side(),
                            gpu.queries.tally_side(),
                            block_of_tally(gpu.queries.host),
                            count_long_members(*gpu.block->host)};
    return (is_coarse ? scan_sets<uint8_t> : scan_sets<uint16_t>)(gpu, scan, error);
}
