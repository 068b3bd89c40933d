// Fills the tables of distances in linear memory, for either precision: a warp to a table, a strip of rows at
// a time. Each thread holds a few rows, and is one column behind the thread with the rows above it. A launch
// ends when its time is up, between two strips, and the next launch goes on from there.
//
// A cell above a limit on the outcome is dead, and a strip fills only the columns that live cells lead to.
//
// The including file first defines `Real`, point_cost and what it needs; point_at(side, slot); and
// FEWEST_ROWS and MOST_ROWS, of a thread; and RESIDENT_BLOCKS, of a multiprocessor.
#pragma once

#include "gpu/gpu.cuh"

namespace {

constexpr unsigned WARPS = 4;

// The pairs of a list, or without one every query against every member.
struct CellTables {
    Side queries, members;
    const Pair *pairs;
    DistanceModel model;
    Partners partners;
    const uint32_t *least_bounds; // of each query, or null
    Real *scratch;                // for each warp, the cells above its strip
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
    uint32_t first_live, end_live; // the band of that row
};

// `ring` has the columns of this round of WARP steps, after those of the round before.
template <Recurrence RECURRENCE, unsigned ROWS>
__device__ StripResult fill_strip(const DistanceModel &model, const Line &rows, const Bookmark &place,
                                  const Line &columns, Real *cells, Column *ring) {
    const bool is_banded = has_band(RECURRENCE);
    const uint32_t first = place.next_row;
    const Real limit = static_cast<Real>(place.limit);
    const uint32_t skipped = is_banded ? place.first_live : 0;
    const bool top_is_live = matches_a_part(RECURRENCE) && first == 0;
    const uint32_t end_above = is_banded && !top_is_live ? place.end_live : columns.count;
    const uint32_t row_count = rows_with_free_row(RECURRENCE, rows.count);
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t top = first + thread * ROWS;
    const uint32_t last = min(row_count - first, WARP * ROWS) - 1;
    const bool passes_on = thread == WARP - 1 && first + WARP * ROWS < row_count;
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
    uint32_t first_live = columns.count;
    uint32_t end_live = 0;
    for (uint32_t start = skipped; start < steps; start += WARP) {
        // Nothing live comes from above any more, so the strip ends once it has no live cell of its own.
        if (is_banded && start > end_above) {
            Real least = earlier_above;
#pragma unroll
            for (unsigned r = 0; r < ROWS; r++)
                least = real_min(least, left[r]);
            if (__all_sync(ALL_LANES, least > limit))
                break;
        }
        const uint32_t j = start + thread;
        const Column earlier = fetched;
        fetched.point = columns.at(j);
        fetched.above = first == 0      ? static_cast<Real>(top_border(RECURRENCE, j + 1))
                        : j < end_above ? cells[j]
                                        : static_cast<Real>(HUGE_VAL);
        __syncwarp();
        ring[thread] = earlier;
        ring[WARP + thread] = fetched;
        __syncwarp();
        const Column *next = ring + WARP - thread;
        const uint32_t count = min(steps - start, WARP);
        uint32_t column_number =
            start - thread; // which is too low, or wraps, while the thread waits for its first
#pragma unroll 2
        for (uint32_t step = 0; step < count; step++, column_number++) {
            const Column column = next[step];
            const Real passed = __shfl_up_sync(ALL_LANES, bottom, 1);
            if (column_number - skipped >= columns.count - skipped)
                continue;
            Real diagonal = earlier_above;
            earlier_above = bottom = thread == 0 ? column.above : passed;
#pragma unroll
            for (unsigned r = 0; r < ROWS; r++) {
                const Real cost = point_cost(&model, RECURRENCE, points[r], column.point);
                const bool is_free = matches_a_part(RECURRENCE) && top + r >= rows.count;
                fill_cell(RECURRENCE, is_free ? 0 : cost, &diagonal, &bottom, &left[r]);
            }
            extreme =
                RECURRENCE == RECURRENCE_NEAREST ? real_max(extreme, bottom) : real_min(extreme, bottom);
            if (passes_on) {
                cells[column_number] = bottom;
                first_live = is_banded && bottom <= limit ? min(first_live, column_number) : first_live;
                end_live = is_banded && bottom <= limit ? column_number + 1 : end_live;
            }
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
    return {__shfl_sync(ALL_LANES, own, last_thread), __shfl_sync(ALL_LANES, extreme, last_thread),
            __shfl_sync(ALL_LANES, first_live, WARP - 1), __shfl_sync(ALL_LANES, end_live, WARP - 1)};
}

// The last strip has no more rows a thread than it needs.
template <Recurrence RECURRENCE, unsigned ROWS = FEWEST_ROWS>
__device__ StripResult fill_fitting_strip(const DistanceModel &model, const Line &rows, const Bookmark &place,
                                          const Line &columns, Real *cells, Column *ring) {
    if constexpr (ROWS < MOST_ROWS)
        if (rows_with_free_row(RECURRENCE, rows.count) - place.next_row > WARP * ROWS)
            return fill_fitting_strip<RECURRENCE, ROWS + FEWEST_ROWS>(model, rows, place, columns, cells,
                                                                      ring);
    return fill_strip<RECURRENCE, ROWS>(model, rows, place, columns, cells, ring);
}

// No path's worst link is better than the outcome, and the straight path's can be found side by side.
__device__ Real worst_straight_link(const DistanceModel &model, const Line &rows, const Line &columns) {
    Real worst = 0;
    for (uint32_t row = threadIdx.x % WARP; row < rows.count; row += WARP) {
        const auto column = static_cast<uint32_t>(uint64_t{row} * (columns.count - 1) / (rows.count - 1));
        worst = real_max(worst, point_cost(&model, RECURRENCE_WORST_LINK, rows.at(row), columns.at(column)));
    }
    for (int distance = 1; distance < static_cast<int>(WARP); distance *= 2)
        worst = real_max(worst, __shfl_xor_sync(ALL_LANES, worst, distance));
    return worst;
}

// A table of one strip is quicker to fill than a limit is to find.
template <Recurrence RECURRENCE>
__device__ Real limit_for(const CellTables &tables, Pair pair, const Line &rows, const Line &columns) {
    Real limit = INFINITY;
    if (rows.count <= WARP * MOST_ROWS)
        return limit;
    if (tables.least_bounds && tables.least_bounds[pair.query] > 0)
        limit = outcome_limit(&tables.model, tables.least_bounds[pair.query], rows.count, columns.count);
    return RECURRENCE == RECURRENCE_WORST_LINK
               ? real_min(limit, worst_straight_link(tables.model, rows, columns))
               : limit;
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

// Fills at least one strip, from the warp's bookmark on. If time runs out first, it returns false. The
// outcome is INFINITY if it is above the bookmark's limit.
template <Recurrence RECURRENCE>
__device__ bool fill_table(const CellTables &tables, const Line &rows, const Line &columns, Real *cells,
                           WarpState &warp, Real *outcome) {
    const Bookmark &place = warp.bookmark;
    *outcome = INFINITY;
    if (least_outcome(RECURRENCE, rows.count, columns.count) > place.limit)
        return true;
    do {
        const StripResult strip =
            fill_fitting_strip<RECURRENCE>(tables.model, rows, place, columns, cells, warp.ring);
        const Real so_far = RECURRENCE == RECURRENCE_NEAREST
                                ? real_max(static_cast<Real>(place.outcome), strip.of_rows)
                                : strip.of_rows;
        const uint32_t next_row = place.next_row + WARP * MOST_ROWS;
        if (next_row >= rows_with_free_row(RECURRENCE, rows.count)) {
            const Real whole = RECURRENCE == RECURRENCE_NEAREST ? real_max(so_far, strip.of_bottom) : so_far;
            *outcome = whole > place.limit ? INFINITY : whole;
            return true;
        }
        // Every path crosses the last row filled, and cells never fall along a path.
        if ((RECURRENCE == RECURRENCE_NEAREST ? so_far : strip.of_bottom) > place.limit)
            return true;
        set_bookmark(warp, {place.task, next_row, so_far, place.limit, strip.first_live, strip.end_live});
    } while (!time_is_up(tables, warp));
    return false;
}

// `Keeper` has keep(tables, task, pair, outcome), which one thread calls. All blocks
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
            set_bookmark(warp, {leads ? atomicAdd(&tables.progress->next_task, 1) : 0, 0, 0, 0, 0, 0});
        if (warp.bookmark.task >= tables.task_count)
            break;
        const Pair pair = tables.pair_at(warp.bookmark.task);
        if (!tables.pairs && !are_partners(tables.partners, tables.queries.block.stat.trajectory[pair.query],
                                           tables.members.block.stat.trajectory[pair.member]))
            continue;
        const Line query = line_of(tables.queries, pair.query);
        const Line member = line_of(tables.members, pair.member);
        const bool query_is_rows = query_gives_the_rows(RECURRENCE, query.count, member.count);
        const Line &rows = query_is_rows ? query : member;
        const Line &columns = query_is_rows ? member : query;
        if (!has_table)
            set_bookmark(
                warp, {warp.bookmark.task, 0, 0, limit_for<RECURRENCE>(tables, pair, rows, columns), 0, 0});
        Real outcome = 0;
        has_table = !fill_table<RECURRENCE>(tables, rows, columns, cells, warp, &outcome);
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
    const size_t scratch_length =
        round_up(most_columns(job.distance.recurrence, queries.block.longest, members.block.longest), WARP);
    const size_t block_bytes = WARPS * scratch_length * sizeof(Real);
    const size_t resident = size_t{gpu.launch_limit.multiprocessors} * RESIDENT_BLOCKS;
    const size_t blocks =
        MIN(MIN(divide_up(count, WARPS), resident), MAX(gpu.scratch_limit / block_bytes, size_t{1}));
    TRY(gpu.scratch.reserve(blocks * block_bytes, error));
    TRY(gpu.bookmarks.reserve(resident * WARPS, error));
    TRY(gpu.progress.fill_with_zeros(1, error));
    if (job.least_bounds)
        TRY(gpu.least_bounds.upload(job.least_bounds, queries.block.stat.count, error));
    CellTables tables = {queries,
                         members,
                         pairs,
                         job.distance,
                         job.partners,
                         job.least_bounds ? gpu.least_bounds.items() : nullptr,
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
