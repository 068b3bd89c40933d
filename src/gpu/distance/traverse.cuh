// Fills the tables of distances in linear memory, for either precision: a warp to a table, a strip of rows at
// a time. Each thread holds a few rows, and is one column behind the thread with the rows above it. A launch
// ends when its time is up, between two strips, and the next launch goes on from there.
//
// The including file first defines `Real`, point_cost and what it needs; point_at(side, slot); and
// FEWEST_ROWS and MOST_ROWS, of a thread.
#pragma once

#include "gpu/gpu.cuh"

namespace {

constexpr unsigned WARPS = 4;
constexpr unsigned RESIDENT_BLOCKS = 6; // on a multiprocessor

// The pairs of a list, or without one every query against every member.
struct CellTables {
    Side queries, members;
    const Pair *pairs;
    DistanceModel model;
    Partners partners;
    Real *scratch; // for each warp, the cells above its strip
    size_t scratch_length;
    uint64_t task_count;
    Progress *progress;
    Bookmark *bookmarks; // of each warp
    bool resumes;        // from the bookmarks, which the launch before this one wrote
    uint64_t cycles;     // for which the launch may run

    // Members come longest first, so the longest tables start first.
    __device__ Pair pair_at(uint64_t task) const {
        const uint32_t count = queries.block.stat.count;
        return pairs ? pairs[task]
                     : Pair{static_cast<uint32_t>(task % count), static_cast<uint32_t>(task / count)};
    }
};

struct Line {
    const Side *side;
    uint32_t first_slot, count;

    __device__ RealPoint at(uint32_t point) const {
        return point_at(*side, first_slot + min(point, count - 1));
    }
};

__device__ Line line_of(const Side &side, uint32_t index) {
    return {&side, side.block.stat.first_slot[index], side.block.stat.point_count[index]};
}

struct alignas(16) Column {
    RealPoint point;
    Real above;
};

struct StripResult {
    Real of_rows;   // the last real row's last cell; for Hausdorff, the largest of the rows' least costs
    Real of_bottom; // the least cell of the last thread's last row; for Hausdorff, the largest
};

// `ring` has the columns of this round of WARP steps, after those of the round before.
template <Recurrence RECURRENCE, unsigned ROWS>
__device__ StripResult fill_strip(const DistanceModel &model, const Line &rows, uint32_t first,
                                  const Line &columns, Real *cells, Column *ring) {
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t top = first + thread * ROWS;
    const uint32_t last = min(rows.count - first, WARP * ROWS) - 1;
    const bool passes_on = thread == WARP - 1 && first + WARP * ROWS < rows.count;
    RealPoint points[ROWS];
    Real left[ROWS];
#pragma unroll
    for (unsigned r = 0; r < ROWS; r++) {
        points[r] = rows.at(top + r);
        left[r] = static_cast<Real>(left_border(RECURRENCE, top + r + 1));
    }
    Real earlier_above = static_cast<Real>(left_border(RECURRENCE, top));
    Real bottom = 0;
    Real extreme = RECURRENCE == RECURRENCE_NEAREST ? 0 : static_cast<Real>(HUGE_VAL);

    const uint32_t steps = columns.count + last / ROWS;
    Column fetched = {};
    for (uint32_t start = 0; start < steps; start += WARP) {
        const uint32_t j = start + thread;
        const Column earlier = fetched;
        fetched.point = columns.at(j);
        fetched.above =
            first > 0 && j < columns.count ? cells[j] : static_cast<Real>(top_border(RECURRENCE, j + 1));
        __syncwarp();
        ring[thread] = earlier;
        ring[WARP + thread] = fetched;
        __syncwarp();
        const Column *next = ring + WARP - thread;
        const uint32_t count = min(steps - start, WARP);
        uint32_t column_number = start - thread; // which wraps while the thread waits for its first
#pragma unroll 2
        for (uint32_t step = 0; step < count; step++, column_number++) {
            const Column column = next[step];
            const Real passed = __shfl_up_sync(ALL_LANES, bottom, 1);
            if (column_number >= columns.count)
                continue;
            Real diagonal = earlier_above;
            earlier_above = bottom = thread == 0 ? column.above : passed;
#pragma unroll
            for (unsigned r = 0; r < ROWS; r++)
                fill_cell(RECURRENCE, point_cost(&model, RECURRENCE, points[r], column.point), &diagonal,
                          &bottom, &left[r]);
            extreme =
                RECURRENCE == RECURRENCE_NEAREST ? real_max(extreme, bottom) : real_min(extreme, bottom);
            if (passes_on)
                cells[column_number] = bottom;
        }
    }
    __syncwarp();

    Real own = left[0];
#pragma unroll
    for (unsigned r = 1; r < ROWS; r++)
        own = RECURRENCE == RECURRENCE_NEAREST ? real_max(own, left[r]) : r == last % ROWS ? left[r] : own;
    if (RECURRENCE == RECURRENCE_NEAREST) {
        own = thread <= last / ROWS ? own : 0; // the others have not met every column
        for (unsigned distance = 1; distance < WARP; distance *= 2)
            own = real_max(own, __shfl_xor_sync(ALL_LANES, own, static_cast<int>(distance)));
    }
    const int last_thread = static_cast<int>(last / ROWS);
    return {__shfl_sync(ALL_LANES, own, last_thread), __shfl_sync(ALL_LANES, extreme, last_thread)};
}

// The last strip has no more rows a thread than it needs.
template <Recurrence RECURRENCE, unsigned ROWS = FEWEST_ROWS>
__device__ StripResult fill_fitting_strip(const DistanceModel &model, const Line &rows, uint32_t first,
                                          const Line &columns, Real *cells, Column *ring) {
    if constexpr (ROWS < MOST_ROWS)
        if (rows.count - first > WARP * ROWS)
            return fill_fitting_strip<RECURRENCE, ROWS + FEWEST_ROWS>(model, rows, first, columns, cells,
                                                                      ring);
    return fill_strip<RECURRENCE, ROWS>(model, rows, first, columns, cells, ring);
}

// What a warp keeps in shared memory, which leaves the registers to the cells.
struct WarpState {
    Column ring[2 * WARP];
    Bookmark bookmark;
    uint64_t start_cycle;
};

// All threads of a warp get the same answer.
__device__ bool time_is_up(const CellTables &tables, const WarpState &warp) {
    return __any_sync(ALL_LANES, static_cast<uint64_t>(clock64()) - warp.start_cycle > tables.cycles);
}

__device__ void set_bookmark(WarpState &warp, Bookmark bookmark) {
    __syncwarp();
    if (threadIdx.x % WARP == 0)
        warp.bookmark = bookmark;
    __syncwarp();
}

// Fills at least one strip, from the warp's bookmark on. If time runs out first, it moves the bookmark and
// returns false. It finishes early, with a lower limit on the outcome, once that limit has a bound below
// `least_bound`.
template <Recurrence RECURRENCE>
__device__ bool fill_table(const CellTables &tables, const Line &rows, const Line &columns,
                           uint32_t least_bound, Real *cells, WarpState &warp, Real *outcome) {
    uint32_t first = warp.bookmark.next_row;
    Real so_far = static_cast<Real>(warp.bookmark.outcome);
    do {
        const StripResult strip =
            fill_fitting_strip<RECURRENCE>(tables.model, rows, first, columns, cells, warp.ring);
        so_far = RECURRENCE == RECURRENCE_NEAREST ? real_max(so_far, strip.of_rows) : strip.of_rows;
        first += WARP * MOST_ROWS;
        if (first >= rows.count) {
            *outcome = RECURRENCE == RECURRENCE_NEAREST ? real_max(so_far, strip.of_bottom) : so_far;
            return true;
        }
        // Every path crosses the last row filled, and cells never fall along a path.
        *outcome = RECURRENCE == RECURRENCE_NEAREST ? so_far : strip.of_bottom;
        if (least_bound > 0 && distance_bound(&tables.model, static_cast<float>(*outcome), rows.count,
                                              columns.count) < least_bound)
            return true;
    } while (!time_is_up(tables, warp));
    set_bookmark(warp, {warp.bookmark.task, first, RECURRENCE == RECURRENCE_NEAREST ? so_far : 0});
    return false;
}

// `Keeper` has least_bound(pair), and keep(tables, task, pair, outcome), which one thread calls. All blocks
// of the grid must be resident at once, since each warp counts its time from its own start.
template <Recurrence RECURRENCE, typename Keeper>
__global__ void __launch_bounds__(WARPS *WARP, RESIDENT_BLOCKS)
    fill_tables(const __grid_constant__ CellTables tables, Keeper keeper) {
    __shared__ WarpState warps[WARPS];
    WarpState &warp = warps[threadIdx.x / WARP];
    Real *cells = tables.scratch + thread_number() / WARP * tables.scratch_length;
    const bool leads = threadIdx.x % WARP == 0;
    if (leads)
        warp.start_cycle = static_cast<uint64_t>(clock64());
    set_bookmark(warp, tables.resumes ? tables.bookmarks[thread_number() / WARP] : Bookmark{});
    bool has_table = warp.bookmark.next_row > 0;
    do {
        if (!has_table)
            set_bookmark(warp, {leads ? atomicAdd(&tables.progress->next_task, 1) : 0, 0, 0});
        if (warp.bookmark.task >= tables.task_count)
            break;
        const Pair pair = tables.pair_at(warp.bookmark.task);
        if (!tables.pairs && !are_partners(tables.partners, tables.queries.block.stat.trajectory[pair.query],
                                           tables.members.block.stat.trajectory[pair.member]))
            continue;
        const Line query = line_of(tables.queries, pair.query);
        const Line member = line_of(tables.members, pair.member);
        const bool query_is_longer = query.count > member.count;
        Real outcome = 0;
        has_table = !fill_table<RECURRENCE>(tables, query_is_longer ? query : member,
                                            query_is_longer ? member : query, keeper.least_bound(pair), cells,
                                            warp, &outcome);
        if (leads && !has_table)
            keeper.keep(tables, warp.bookmark.task, pair, outcome);
    } while (!has_table && !time_is_up(tables, warp));
    if (leads) {
        tables.bookmarks[thread_number() / WARP] = has_table ? warp.bookmark : Bookmark{};
        if (warp.bookmark.task < tables.task_count)
            atomicOr(&tables.progress->needs_another_launch, 1);
    }
}

// With `pairs` on the device, or null.
template <typename Keeper>
Status traverse(Gpu &gpu, const Job &job, const Pair *pairs, uint64_t count, Keeper keeper, Error *error) {
    if (count == 0)
        return TRAJDB_OK;
    const Side queries = gpu.queries.side();
    const Side members = gpu.block->side();
    const size_t scratch_length = round_up(MIN(queries.block.longest, members.block.longest), WARP);
    const size_t block_bytes = WARPS * scratch_length * sizeof(Real);
    const size_t resident = size_t{gpu.launch_limit.multiprocessors} * RESIDENT_BLOCKS;
    const size_t blocks =
        MIN(MIN(divide_up(count, WARPS), resident), MAX(gpu.scratch_limit / block_bytes, size_t{1}));
    TRY(gpu.scratch.reserve(blocks * block_bytes, error));
    TRY(gpu.bookmarks.reserve(resident * WARPS, error));
    TRY(gpu.progress.fill_with_zeros(1, error));
    CellTables tables = {queries,
                         members,
                         pairs,
                         job.distance,
                         job.partners,
                         reinterpret_cast<Real *>(gpu.scratch.items()),
                         scratch_length,
                         count,
                         gpu.progress.items(),
                         gpu.bookmarks.items(),
                         false,
                         gpu.launch_limit.cycles};
    for (;; tables.resumes = true) {
#define LAUNCH(recurrence)                                                                                   \
    case recurrence:                                                                                         \
        fill_tables<recurrence><<<static_cast<unsigned>(blocks), WARPS * WARP>>>(tables, keeper);            \
        break;
        switch (job.distance.recurrence) { EACH_RECURRENCE(LAUNCH) }
        CHECK_LAUNCH();
        Progress progress = {};
        TRY(gpu.progress.download(&progress, 1, error));
        if (!progress.needs_another_launch)
            return TRAJDB_OK;
        TRY(monitor_poll(gpu.monitor, error));
        progress.needs_another_launch = 0;
        TRY(gpu.progress.upload(&progress, 1, error));
    }
}

} // namespace
