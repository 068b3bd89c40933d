// The bound by groups. Each distinct place meets each slot of the queries once, in a table of coarse levels.
// Every member is bounded by the groups' best levels, and the best bounds are then sharpened by the slots'
// own levels.
#include "gpu/coarse/fill.cuh"
#include "gpu/coarse/sharpen.cuh"
#include "gpu/table/halves.cuh"

namespace {

using Level = uint8_t;

// The groups of so many sheets fill whole panels, and are those of nearly a set of typical queries. With
// fewer than the second number, the sets would be so small that it is quicker not to sharpen.
constexpr size_t MOST_SHEETS = 16;
static_assert(MOST_SHEETS * WARP <= MOST_BUNDLE_BYTES, "find_nearest has room for a pass");
constexpr size_t LEAST_SHARPENED_SHEETS = 6;

// Where things are in the scratch of a set, which starts with each place's nearest levels.
struct Layout {
    size_t sheets;
    bool keeps_levels;
    size_t groups, levels, sharpenings, halves, words, bytes;

    Layout(const LevelScan &scan, size_t sheet_count, bool with_levels)
        : sheets(sheet_count), keeps_levels(with_levels) {
        const size_t places = scan.members.block.place_count;
        const size_t queries = MIN(scan.queries.block.stat.count, ROW_LEVELS<Level>);
        groups = places * ROW_BYTES;
        levels = groups + places * round_up(sheets * WARP, ROW_BYTES);
        sharpenings = levels + (keeps_levels ? places * sheets * COARSE_SHEET : 0);
        halves = sharpenings + (keeps_levels ? round_up(queries * sizeof(Sharpening), ROW_BYTES) : 0);
        words = halves + (keeps_levels ? round_up(queries * scan.members.block.stat.count * sizeof(uint16_t),
                                                  ROW_BYTES)
                                       : 0);
        bytes = words + (scan.job.strategy.with_words
                             ? round_up(coarse_words_bytes(scan.queries.block, sheets), ROW_BYTES)
                             : 0);
    }
};

Layout largest_layout(const Gpu &gpu, const LevelScan &scan, size_t sheets, bool keeps_levels) {
    while (sheets > 1 && Layout(scan, sheets, keeps_levels).bytes > gpu.scratch_limit)
        sheets--;
    return {scan, sheets, keeps_levels};
}

// A giant is refined whatever its bound, as a rule, and so is not sharpened.
Layout choose_layout(const Gpu &gpu, const LevelScan &scan) {
    const size_t wanted = MIN(divide_up(scan.queries.block.slot_count, COARSE_SHEET), MOST_SHEETS);
    const Layout sharp = largest_layout(gpu, scan, wanted, true);
    const bool sharpens = !scan.members.block.is_giant && sharp.bytes <= gpu.scratch_limit &&
                          sharp.sheets >= MIN(wanted, LEAST_SHARPENED_SHEETS);
    return sharpens ? sharp : largest_layout(gpu, scan, wanted, false);
}

// For sharpening, a set must be one pass. A query that is too long for that is a set by itself.
QuerySet set_from(const StatInfoTable &queries, uint32_t first, const Layout &layout) {
    QuerySet set = {first, MIN(queries.count - first, ROW_LEVELS<Level>), nullptr, nullptr, nullptr};
    while (layout.keeps_levels && set.count > 1 &&
           queries.first_slot[first + set.count] - queries.first_slot[first] > layout.sheets * COARSE_SHEET)
        set.count--;
    return set;
}

Status sharpen_set(Gpu &gpu, const LevelScan &scan, QuerySet set, const Layout &layout, Error *error) {
    auto *memory = reinterpret_cast<Level *>(set.scratch);
    const Kinship *kinship = nullptr;
    TRY(send_kinship(gpu, scan.job.kinship, &kinship, error));
    const SharpenedSet sharpened = {scan.members.block,
                                    scan.queries.block,
                                    scan.bound,
                                    set.first,
                                    scan.job.wanted,
                                    scan.job.least_bounds ? gpu.least_bounds.items() : nullptr,
                                    kinship,
                                    memory + layout.levels,
                                    set.member_halves,
                                    gpu.bounds.items(),
                                    reinterpret_cast<Sharpening *>(memory + layout.sharpenings)};
    for (const bool is_first : {true, false}) {
        plan_turn<<<set.count, BOUND_BINS, 0, set.stream>>>(sharpened, is_first);
        CHECK_LAUNCH();
        sharpen<<<dim3(blocks_for(scan.members.block.stat.count, SHARPENED_MEMBERS), set.count), THREADS, 0,
                  set.stream>>>(sharpened);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

Status bound_set(Gpu &gpu, const LevelScan &scan, QuerySet set, const Layout &layout, Error *error) {
    const uint32_t *first_slot = scan.queries_on_host.stat.first_slot + set.first;
    const size_t pass_slots = layout.sheets * COARSE_SHEET;
    const bool sharpens = layout.keeps_levels && first_slot[set.count] - first_slot[0] <= pass_slots;
    auto *memory = reinterpret_cast<Level *>(set.scratch);
    set.member_halves = sharpens ? reinterpret_cast<uint16_t *>(memory + layout.halves) : nullptr;
    const auto take_pass = [&](Pass pass) {
        const CoarseFill fill = {scan.members,
                                 {scan.queries.block, pass},
                                 scan.bound,
                                 sharpens ? memory + layout.levels : nullptr,
                                 memory + layout.groups,
                                 set.stream};
        TRY(fill_coarse_levels(fill, scan.job.strategy.with_words ? set.scratch + layout.words : nullptr,
                               error));
        TRY(raise_nearest<Level>(scan, pass, set, fill.groups, error));
        return add_queries_half<Level>(gpu, scan, pass, set, fill.groups, error);
    };
    TRY(scan_set<Level>(gpu, scan, set, pass_slots, take_pass, error));
    return sharpens ? sharpen_set(gpu, scan, set, layout, error) : TRAJDB_OK;
}

} // namespace

// Four more sheets allow for what is not a table.
const size_t BEST_TABLE_BYTES = 2 * (ROW_BYTES + (MOST_SHEETS + 4) * (COARSE_SHEET + WARP));

Status bound_by_groups(Gpu &gpu, const Job &job, Error *error) {
    const LevelScan scan(gpu, job, job.model.coarse);
    const StatInfoTable &queries = scan.queries_on_host.stat;
    const Layout layout = choose_layout(gpu, scan);
    const bool has_more_sets = set_from(queries, 0, layout).count < queries.count;
    const size_t at_once = has_more_sets && 2 * layout.bytes <= gpu.scratch_limit ? 2 : 1;
    TRY(gpu.scratch.reserve(at_once * layout.bytes, error));
    if (job.least_bounds)
        TRY(gpu.least_bounds.upload(job.least_bounds, queries.count, error));
    for (uint32_t first = 0, turn = 0; first < queries.count; turn++) {
        QuerySet set = set_from(queries, first, layout);
        set.scratch = gpu.scratch.items() + turn % at_once * layout.bytes;
        set.stream = gpu.set_streams[turn % at_once].get();
        TRY(bound_set(gpu, scan, set, layout, error));
        first += set.count;
    }
    // Refining will need them, and the host has nothing else to do now.
    return job.strategy.with_words ? gpu.postings.compute(gpu.queries, error) : TRAJDB_OK;
}
