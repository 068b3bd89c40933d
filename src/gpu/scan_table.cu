// The scan through tables. Each distinct place meets each column of the queries once, in a table of levels; a
// trajectory's best levels are then the maxima over its places' rows. A fine scan has 16-bit levels and a
// slot to a column, and a coarse one has 8-bit levels and a group of slots.
#include "gpu/gpu.cuh"
#include "gpu/level.cuh"

namespace {

// The table is cut into panels with a cache line for each place. Each is gathered on its own, so that it
// stays in the L2 cache. One more line for each place holds its best level for each of a set of queries.
constexpr unsigned ROW_BYTES = 128;
template <typename Level> constexpr unsigned ROW_LEVELS = ROW_BYTES / sizeof(Level);
template <typename Level> constexpr bool IS_COARSE = sizeof(Level) == 1;
template <typename Level> constexpr unsigned COLUMN_SLOTS = IS_COARSE<Level> ? GROUP_SLOTS : 1;

// Enough for a set of typical queries.
constexpr size_t MOST_SHEETS = 20;

template <typename Level, unsigned COUNT> struct alignas(COUNT * sizeof(Level)) Levels { Level at[COUNT]; };

// Where a column of the pass is in the table, which is [panel][place][column of the panel].
template <typename Level> __device__ size_t cell(uint32_t place_count, uint32_t place, uint32_t column) {
    return (size_t{column / ROW_LEVELS<Level>} * place_count + place) * ROW_LEVELS<Level> +
           column % ROW_LEVELS<Level>;
}

// A fine scan also keeps each lane's best level, as [sheet][place][lane of the sheet], which is less to read
// again.
constexpr unsigned SHEET_LANES = SHEET_COLUMNS / LANE_SLOTS;
static_assert(2 * THREAD_COLUMNS == LANE_SLOTS, "two threads make a fine lane");

__device__ size_t lane_cell(uint32_t place_count, uint32_t place, uint32_t lane) {
    return (size_t{lane / SHEET_LANES} * place_count + place) * SHEET_LANES + lane % SHEET_LANES;
}

// ---- Each place against each column ----

constexpr unsigned FILL_WARPS = 4;
constexpr unsigned FILL_PLACES = 2 * WARP; // of a warp
constexpr unsigned STAGED_HITS = 16;

// A warp's places, staged a thread to each, so that their words are all looked up at once.
struct StagedPlaces {
    struct alignas(8) Hit {
        uint32_t row;
        float weight;
    };
    struct alignas(16) Head {
        float x, y, z;
        uint32_t hit_count;
    };
    Head heads[WARP];
    Hit hits[STAGED_HITS][WARP];
    TermRange rest[WARP]; // the terms that may not have had room

    __device__ void stage(const Side &members, uint32_t place, const uint32_t *row_of) {
        constexpr unsigned AT_ONCE = 4;
        const unsigned thread = threadIdx.x % WARP;
        TermRange terms = row_of ? terms_at(&members.block, place) : TermRange{};
        uint32_t count = 0;
        for (; terms.first < terms.end && count + AT_ONCE <= STAGED_HITS; terms.first += AT_ONCE) {
            Hit found[AT_ONCE];
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const uint32_t term = min(terms.first + i, terms.end - 1);
                found[i] = {__ldg(row_of + __ldg(members.block.term_word + term)),
                            static_cast<float>(__ldg(members.block.term_weight + term))};
            }
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++)
                if (terms.first + i < terms.end && found[i].row != 0)
                    hits[count++][thread] = found[i];
        }
        const float4 offset = members.offsets[place];
        heads[thread] = {offset.x, offset.y, offset.z, count};
        rest[thread] = terms;
    }
};

// The dot products of a staged place with the thread's columns, whose weights are in row 0 at `weights`.
__device__ float4 multiply(const StagedPlaces &staged, unsigned index, const Block &block,
                           const uint32_t *row_of, const float4 *weights) {
    float4 dot = {};
    const auto add = [&](uint32_t row, float weight) {
        const float4 other = __ldg(weights + size_t{row} * WARP);
        dot = make_float4(fmaf(other.x, weight, dot.x), fmaf(other.y, weight, dot.y),
                          fmaf(other.z, weight, dot.z), fmaf(other.w, weight, dot.w));
    };
    const uint32_t count = staged.heads[index].hit_count;
#pragma unroll 2
    for (uint32_t i = 0; i < count; i++)
        add(staged.hits[i][index].row, staged.hits[i][index].weight);
    const TermRange rest = staged.rest[index];
#pragma unroll 2
    for (uint32_t term = rest.first; term < rest.end; term++)
        add(__ldg(row_of + __ldg(block.term_word + term)),
            static_cast<float>(__ldg(block.term_weight + term)));
    return dot;
}

// A warp holds a sheet's points in registers, and streams places past them. Without words, `words` is zeroed.
template <typename Level>
__global__ void __launch_bounds__(FILL_WARPS *WARP)
    fill_levels(Side members, Side queries, Pass pass, WordRows::View words, StsBound bound, Level *table,
                Level *lane_best) {
    __shared__ StagedPlaces staged_by_warp[FILL_WARPS];
    StagedPlaces &staged = staged_by_warp[threadIdx.x / WARP];
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t column = blockIdx.y * SHEET_COLUMNS + thread * THREAD_COLUMNS;
    const uint32_t *row_of =
        words.row_of ? words.row_of + size_t{blockIdx.y} * queries.block.word_count : nullptr;
    float4 points[THREAD_COLUMNS * COLUMN_SLOTS<Level>];
#pragma unroll
    for (unsigned i = 0; i < COUNT_OF(points); i++)
        points[i] = queries.offset_at(min(pass.first + column * COLUMN_SLOTS<Level> + i, pass.end - 1));

    const uint32_t place_count = members.block.place_count;
    const auto first_place = static_cast<uint32_t>(thread_number() / WARP * FILL_PLACES);
    for (uint32_t start = first_place; start < min(first_place + FILL_PLACES, place_count); start += WARP) {
        __syncwarp();
        staged.stage(members, min(start + thread, place_count - 1), row_of);
        __syncwarp();
        Level *out = table + cell<Level>(place_count, start, column);
        for (unsigned j = 0; j < min(place_count - start, WARP); j++, out += ROW_LEVELS<Level>) {
            const float4 dot = multiply(staged, j, members.block, row_of,
                                        reinterpret_cast<const float4 *>(words.weights) + thread);
            const float dots[THREAD_COLUMNS] = {dot.x, dot.y, dot.z, dot.w};
            const StagedPlaces::Head place = staged.heads[j];
            Levels<Level, THREAD_COLUMNS> levels;
            uint32_t largest = 0;
#pragma unroll
            for (unsigned c = 0; c < THREAD_COLUMNS; c++) {
                float least = chord_squared(points[c * COLUMN_SLOTS<Level>], place);
#pragma unroll
                for (unsigned i = 1; i < COLUMN_SLOTS<Level>; i++)
                    least = fminf(least, chord_squared(points[c * COLUMN_SLOTS<Level> + i], place));
                const uint32_t level = level_of(bound, least, IS_COARSE<Level> ? fminf(dots[c], 1) : dots[c]);
                levels.at[c] = static_cast<Level>(level);
                largest = max(largest, level);
            }
            if (column < pass.columns())
                *reinterpret_cast<decltype(levels) *>(out) = levels;
            if constexpr (!IS_COARSE<Level>) {
                largest = max(largest, __shfl_xor_sync(ALL_LANES, largest, 1));
                if (thread % 2 == 0)
                    lane_best[lane_cell(place_count, start + j, column / LANE_SLOTS)] =
                        static_cast<Level>(largest);
            }
        }
    }
}

// ---- The queries' half ----

// A team of threads reads a row.
constexpr unsigned TEAM = ROW_BYTES / sizeof(uint4);
constexpr unsigned TEAMS = THREADS / TEAM;
constexpr unsigned GATHER_MEMBERS = 2 * TEAMS;

__device__ uint4 larger_halves(uint4 a, uint4 b) {
    return make_uint4(__vmaxu2(a.x, b.x), __vmaxu2(a.y, b.y), __vmaxu2(a.z, b.z), __vmaxu2(a.w, b.w));
}

// The maxima over a member's rows, of the thread's part of them.
template <typename Level> __device__ uint4 best_row(const Block &block, uint32_t member, const uint4 *table) {
    // There is no instruction for the maxima of bytes. But the larger of two halves has the larger top byte.
    uint4 best = {};
    uint4 best_shifted = {};
    const uint32_t end_slot = block.stat.first_slot[member + 1];
    for (uint32_t slot = block.stat.first_slot[member]; slot < end_slot; slot += LANE_SLOTS) {
        const uint4 low = __ldg(reinterpret_cast<const uint4 *>(block.slot_place + slot));
        const uint4 high = __ldg(reinterpret_cast<const uint4 *>(block.slot_place + slot) + 1);
        const uint32_t places[LANE_SLOTS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
        uint4 rows[LANE_SLOTS];
#pragma unroll
        for (unsigned i = 0; i < LANE_SLOTS; i++)
            rows[i] = __ldg(table + size_t{places[i]} * TEAM);
#pragma unroll
        for (const uint4 &row : rows) {
            best = larger_halves(best, row);
            if (IS_COARSE<Level>)
                best_shifted =
                    larger_halves(best_shifted, make_uint4(row.x << 8, row.y << 8, row.z << 8, row.w << 8));
        }
    }
    constexpr unsigned TOP_BYTES = 0x3715; // of the second word, then the first, for each half
    return IS_COARSE<Level> ? make_uint4(__byte_perm(best.x, best_shifted.x, TOP_BYTES),
                                         __byte_perm(best.y, best_shifted.y, TOP_BYTES),
                                         __byte_perm(best.z, best_shifted.z, TOP_BYTES),
                                         __byte_perm(best.w, best_shifted.w, TOP_BYTES))
                            : best;
}

// A team for each member finds its maxima in one panel. Then a thread for each member and query sums them.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    gather_levels(Block block, Block queries, Pass pass, uint32_t first_track, StsBound bound,
                  const Level *table, uint32_t *bounds) {
    constexpr unsigned PANEL_SLOTS = ROW_LEVELS<Level> * COLUMN_SLOTS<Level>;
    __shared__ uint32_t best[GATHER_MEMBERS][ROW_BYTES / 4 + 1];
    const uint32_t first_slot = pass.first + blockIdx.y * PANEL_SLOTS;
    const uint32_t end_slot = min(first_slot + PANEL_SLOTS, pass.end);
    const uint32_t first_query = queries.lane_owner[first_slot / LANE_SLOTS];
    const uint32_t query_count = queries.lane_owner[(end_slot - 1) / LANE_SLOTS] + 1 - first_query;
    const uint32_t first_member = blockIdx.x * GATHER_MEMBERS;
    const unsigned part = threadIdx.x % TEAM;
    const bool has_columns = first_slot + part * (PANEL_SLOTS / TEAM) < end_slot;
    const uint4 *panel =
        reinterpret_cast<const uint4 *>(table) + size_t{blockIdx.y} * block.place_count * TEAM;

    for (unsigned i = threadIdx.x / TEAM; i < GATHER_MEMBERS; i += TEAMS) {
        const uint32_t member = first_member + i;
        const bool wanted =
            has_columns && member < block.stat.count && block.stat.trajectory[member] >= first_track;
        const uint4 row = wanted ? best_row<Level>(block, member, panel + part) : uint4{};
        best[i][4 * part] = row.x;
        best[i][4 * part + 1] = row.y;
        best[i][4 * part + 2] = row.z;
        best[i][4 * part + 3] = row.w;
    }
    __syncthreads();

    for (unsigned i = threadIdx.x; i < query_count * GATHER_MEMBERS; i += THREADS) {
        const uint32_t query = first_query + i / GATHER_MEMBERS;
        const auto *levels = reinterpret_cast<const Level *>(best[i % GATHER_MEMBERS]);
        const uint32_t point_count = queries.stat.point_count[query];
        const uint32_t end = min(queries.stat.first_slot[query] + point_count, end_slot);
        uint32_t sum = 0;
#pragma unroll 4
        for (uint32_t slot = max(queries.stat.first_slot[query], first_slot); slot < end;
             slot += COLUMN_SLOTS<Level>)
            sum += levels[(slot - first_slot) / COLUMN_SLOTS<Level>] * min(end - slot, COLUMN_SLOTS<Level>);
        if (sum > 0)
            atomicAdd(&bounds[size_t{query} * block.stat.count + first_member + i % GATHER_MEMBERS],
                      half_bound(&bound, sum, point_count));
    }
}

// ---- The members' half ----

constexpr unsigned NEAREST_PLACES = 4; // of a thread

// A thread finds the best level of a few places in the columns that one query has in the pass. For a fine
// scan, `table` has the lanes' best.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    find_nearest(uint32_t place_count, Block queries, Pass pass, uint32_t first_query, uint32_t query_count,
                 const Level *table, Level *nearest) {
    using Lane = Levels<Level, IS_COARSE<Level> ? LANE_SLOTS / GROUP_SLOTS : 1>;
    constexpr size_t STRIDE = IS_COARSE<Level> ? ROW_LEVELS<Level> : SHEET_LANES;
    const auto first_place = static_cast<uint32_t>(thread_number() / query_count * NEAREST_PLACES);
    const auto query = static_cast<uint32_t>(first_query + thread_number() % query_count);
    if (first_place >= place_count)
        return;
    const uint32_t first_slot = queries.stat.first_slot[query];
    const uint32_t end_slot = min(queries.stat.first_slot[query + 1], pass.end);
    uint32_t best[NEAREST_PLACES] = {};
    for (uint32_t slot = max(first_slot, pass.first); slot < end_slot; slot += LANE_SLOTS) {
        const Level *at =
            table +
            (IS_COARSE<Level> ? cell<Level>(place_count, first_place, (slot - pass.first) / GROUP_SLOTS)
                              : lane_cell(place_count, first_place, (slot - pass.first) / LANE_SLOTS));
#pragma unroll
        for (unsigned i = 0; i < NEAREST_PLACES; i++) {
            const Lane lane =
                *reinterpret_cast<const Lane *>(at + min(i, place_count - 1 - first_place) * STRIDE);
#pragma unroll
            for (const Level level : lane.at)
                best[i] = max(best[i], uint32_t{level});
        }
    }
#pragma unroll
    for (unsigned i = 0; i < NEAREST_PLACES; i++) {
        if (first_place + i >= place_count)
            break;
        Level &kept = nearest[size_t{first_place + i} * ROW_LEVELS<Level> + query % ROW_LEVELS<Level>];
        kept = static_cast<Level>(first_slot < pass.first ? max(best[i], uint32_t{kept}) : best[i]);
    }
}

// A thread block has a warp's width of members. A warp sums one, with a thread for a few queries of the set.
template <typename Level>
__global__ void __launch_bounds__(THREADS)
    sum_nearest(Block block, uint32_t first_track, StsBound bound, const Level *nearest, uint32_t query_count,
                uint32_t *set_bounds) {
    constexpr unsigned QUERIES = ROW_LEVELS<Level> / WARP;
    __shared__ uint32_t halves[ROW_LEVELS<Level>][WARP + 1];
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t first_member = blockIdx.x * WARP;
    const uint32_t member_count = min(block.stat.count - first_member, WARP);
    for (unsigned i = threadIdx.x / WARP; i < member_count && thread * QUERIES < query_count;
         i += THREADS / WARP) {
        const uint32_t *place = block.slot_place + block.stat.first_slot[first_member + i];
        const uint32_t point_count = block.stat.point_count[first_member + i];
        const uint32_t wanted = block.stat.trajectory[first_member + i] >= first_track ? point_count : 0;
        uint64_t sums[QUERIES] = {};
#pragma unroll 8
        for (uint32_t point = 0; point < wanted; point++) {
            const auto levels = reinterpret_cast<const Levels<Level, QUERIES> *>(
                nearest)[size_t{place[point]} * WARP + thread];
#pragma unroll
            for (unsigned q = 0; q < QUERIES; q++)
                sums[q] += levels.at[q];
        }
#pragma unroll
        for (unsigned q = 0; q < QUERIES; q++)
            halves[thread * QUERIES + q][i] = half_bound(&bound, sums[q], point_count);
    }
    __syncthreads();
    for (unsigned query = threadIdx.x / WARP; query < query_count && thread < member_count;
         query += THREADS / WARP)
        atomicAdd(&set_bounds[size_t{query} * block.stat.count + first_member + thread],
                  halves[query][thread]);
}

// ---- Launching ----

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
