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

template <typename Level> size_t sheet_bytes(const Block &block) {
    return size_t{block.place_count} * (SHEET_COLUMNS + (IS_COARSE<Level> ? 0 : SHEET_LANES)) * sizeof(Level);
}

size_t sheets_that_fit(const Gpu &gpu, size_t bytes_each) {
    return MAX(MIN(gpu.table_bytes / bytes_each, MOST_SHEETS), size_t{1});
}

template <typename Level>
Status scan_pass(Gpu &gpu, const Job &job, const StsBound &bound, Pass pass, Error *error) {
    const DeviceBlock &block = gpu.blocks[job.block];
    const uint32_t places = block.view.place_count;
    const unsigned panels = blocks_for(pass.columns(), ROW_LEVELS<Level>);
    const unsigned sheets = blocks_for(pass.columns(), SHEET_COLUMNS);
    TRY(gpu.levels.reserve(sheets * sheet_bytes<Level>(block.view), error));
    auto *table = reinterpret_cast<Level *>(gpu.levels.items());
    Level *lane_best = IS_COARSE<Level> ? table : table + size_t{sheets} * places * SHEET_COLUMNS;
    if (job.model.with_words)
        TRY(gpu.word_rows.compute(gpu.queries.view, pass, error));
    const dim3 fill_grid(blocks_for(places, size_t{FILL_WARPS} * FILL_PLACES), sheets);
    fill_levels<<<fill_grid, FILL_WARPS * WARP>>>(
        block.side(), gpu.queries.side(), pass,
        job.model.with_words ? gpu.word_rows.view() : WordRows::View{}, bound, table, lane_best);
    CHECK_LAUNCH();

    const uint32_t first_query = gpu.queries.host->lane_owner[pass.first / LANE_SLOTS];
    const uint32_t query_count = gpu.queries.host->lane_owner[pass.end / LANE_SLOTS - 1] + 1 - first_query;
    find_nearest<<<blocks_for(divide_up(places, NEAREST_PLACES) * query_count), THREADS>>>(
        places, gpu.queries.view, pass, first_query, query_count, lane_best,
        reinterpret_cast<Level *>(gpu.nearest.items()));
    CHECK_LAUNCH();
    gather_levels<<<dim3(blocks_for(block.view.stat.count, GATHER_MEMBERS), panels), THREADS>>>(
        block.view, gpu.queries.view, pass, job.first_track, bound, table, gpu.bounds.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

template <typename Level> Status scan_sets(Gpu &gpu, const Job &job, const StsBound &bound, Error *error) {
    const Block &block = gpu.blocks[job.block].view;
    const StatInfoTable &queries = gpu.queries.host->stat;
    const size_t bytes_each =
        sheet_bytes<Level>(block) + WordRows::sheet_bytes(gpu.queries.view, COLUMN_SLOTS<Level>);
    const auto pass_slots =
        static_cast<uint32_t>(sheets_that_fit(gpu, bytes_each) * SHEET_COLUMNS * COLUMN_SLOTS<Level>);
    TRY(gpu.nearest.reserve(size_t{block.place_count} * ROW_BYTES, error));
    for (uint32_t first_query = 0; first_query < queries.count; first_query += ROW_LEVELS<Level>) {
        const uint32_t query_count = MIN(queries.count - first_query, ROW_LEVELS<Level>);
        const uint32_t first_slot = queries.first_slot[first_query];
        const uint32_t end_slot = queries.first_slot[first_query + query_count];
        for (uint32_t slot = first_slot; slot < end_slot; slot += pass_slots) {
            if (slot > first_slot + pass_slots) // long queries
                TRY(wait_and_poll(gpu, error));
            TRY(scan_pass<Level>(gpu, job, bound,
                                 {slot, MIN(slot + pass_slots, end_slot), COLUMN_SLOTS<Level>}, error));
        }
        sum_nearest<<<blocks_for(block.stat.count, WARP), THREADS>>>(
            block, job.first_track, bound, reinterpret_cast<const Level *>(gpu.nearest.items()), query_count,
            gpu.bounds.items() + size_t{first_query} * block.stat.count);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

} // namespace

Status reserve_tables(Gpu &gpu, const Block &block, Error *error) {
    const size_t bytes_each = sheet_bytes<uint16_t>(block);
    TRY(gpu.levels.reserve(sheets_that_fit(gpu, bytes_each) * bytes_each, error));
    return gpu.nearest.reserve(size_t{block.place_count} * ROW_BYTES, error);
}

Status scan_through_tables(Gpu &gpu, const Job &job, bool is_coarse, Error *error) {
    return is_coarse ? scan_sets<uint8_t>(gpu, job, job.model.coarse, error)
                     : scan_sets<uint16_t>(gpu, job, job.model.fine, error);
}
