// The scan through tables. Each distinct place meets each slot of the queries once, in a table of fine
// levels. A trajectory's best levels are then the maxima over its places' rows.
#include "gpu/table/fill.cuh"
#include "gpu/table/halves.cuh"

namespace {

using Level = uint16_t;

// Enough for a set of typical queries.
constexpr size_t MOST_SHEETS = MOST_BUNDLE_BYTES / (SHEET_BUNDLES * sizeof(Level));

// For each place.
constexpr size_t SHEET_BYTES = (SHEET_COLUMNS + SHEET_BUNDLES) * sizeof(Level);

// `gpu.scratch` holds each place's nearest levels, then the sheets, and then the rows of words.
size_t words_start(const Block &block, size_t sheets) {
    return block.place_count * (ROW_BYTES + sheets * SHEET_BYTES);
}

size_t bytes_for(const LevelScan &scan, size_t sheets) {
    return words_start(scan.members.block, sheets) +
           (scan.job.strategy.with_words ? word_rows_bytes(scan.queries.block, sheets) : 0);
}

Status scan_pass(Gpu &gpu, const LevelScan &scan, QuerySet set, Pass pass, Error *error) {
    const uint32_t places = scan.members.block.place_count;
    const unsigned sheets = blocks_for(pass.slots(), SHEET_COLUMNS);
    auto *table = reinterpret_cast<Level *>(gpu.scratch.items() + size_t{places} * ROW_BYTES);
    Level *bundle_best = table + size_t{sheets} * places * SHEET_COLUMNS;
    WordRows words = {};
    if (scan.job.strategy.with_words)
        TRY(compute_word_rows(scan.queries.block, pass,
                              gpu.scratch.items() + words_start(scan.members.block, sheets), &words, error));
    const dim3 fill_grid(blocks_for(places, size_t{FILL_WARPS} * FILL_PLACES), sheets);
    fill_levels<<<fill_grid, FILL_WARPS * WARP>>>(scan.members, scan.queries, pass, words, scan.bound, table,
                                                  bundle_best);
    CHECK_LAUNCH();
    TRY(raise_nearest(scan, pass, set, bundle_best, error));
    return add_queries_half(gpu, scan, pass, set, table, error);
}

} // namespace

const size_t LEAST_TABLE_BYTES = ROW_BYTES + SHEET_BYTES;

Status scan_by_levels(Gpu &gpu, const Job &job, Error *error) {
    const LevelScan scan(gpu, job, job.model.fine);
    const uint32_t queries = scan.queries.block.stat.count;
    size_t sheets = MIN(divide_up(scan.queries.block.slot_count, SHEET_COLUMNS), MOST_SHEETS);
    while (sheets > 1 && bytes_for(scan, sheets) > gpu.scratch_limit)
        sheets--;
    TRY(gpu.scratch.reserve(bytes_for(scan, sheets), error));
    for (QuerySet set = {0, 0, gpu.scratch.items(), nullptr, nullptr}; set.first < queries;
         set.first += set.count) {
        set.count = MIN(queries - set.first, ROW_LEVELS<Level>);
        TRY(scan_set<Level>(
            gpu, scan, set, sheets * SHEET_COLUMNS,
            [&](Pass pass) { return scan_pass(gpu, scan, set, pass, error); }, error));
    }
    return TRAJDB_OK;
}
