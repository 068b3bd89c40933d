// The kernel that sums a pair's best similarities where every two points must be compared, in either
// precision.
#pragma once

#include "gpu/pair/tasks.cuh"

// A strip of the query against a strip of the member.
template <typename Precision> struct Tile {
    using Number = typename Precision::Number;
    typename Precision::Point query_points[STRIP_POINTS];
    Number cells[STRIP_POINTS]
                [STRIP_POINTS + 1]; // [query's point][member's]: dot products, then similarities
    Number query_best[WHOLE_ROWS][STRIP_POINTS];

    // Terms ascend, so each sum is in the order of every other back end's.
    __device__ void add_products(const Block &block, TermRange terms, Postings::Table table,
                                 const double *weights) {
        constexpr unsigned AT_ONCE = 4; // so that their reads overlap
        for (; table.size > 0 && terms.first < terms.end; terms.first += AT_ONCE) {
            uint32_t words[AT_ONCE];
            Number own[AT_ONCE];
            Postings::Entry found[AT_ONCE];
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const uint32_t term = min(terms.first + i, terms.end - 1);
                words[i] = __ldg(block.term_word + term);
                own[i] = static_cast<Number>(__ldg(block.term_weight + term));
                found[i] = table.entries[table.home(words[i])];
            }
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const Postings::Entry entry = table.find(words[i], found[i]);
                const double *weight = weights + entry.first_weight;
                for (uint32_t points = terms.first + i < terms.end ? entry.points : 0; points != 0;
                     points &= points - 1)
                    cells[__ffs(static_cast<int>(points)) - 1][threadIdx.x % WARP] +=
                        static_cast<Number>(__ldg(weight++)) * own[i];
            }
        }
    }

    // Fills the cells, a thread to each of the member's points, and returns that point's best.
    __device__ Number fill(const Precision &precision, const Tasks &tasks, Postings::View words, Party query,
                           uint32_t strip, uint32_t member_place) {
        const unsigned thread = threadIdx.x % WARP;
        const uint32_t count = query.points_in(strip);
        const Block &block = tasks.members.block;
        const auto here = precision.point(tasks.members, member_place);
        __syncwarp();
        query_points[thread] = precision.point(tasks.queries, query.place_in(tasks.queries, strip));
#pragma unroll
        for (auto &row : cells)
            row[thread] = 0;
        if (words.tables)
            add_products(block, terms_at(&block, member_place),
                         words.tables[(query.first_slot + strip * STRIP_POINTS) / BUNDLE_SLOTS],
                         words.weights);
        __syncwarp();
        Number best = 0;
#pragma unroll 4
        for (uint32_t i = 0; i < count; i++) {
            cells[i][thread] = precision.similarity(query_points[i], here, cells[i][thread]);
            best = max(best, cells[i][thread]);
        }
        __syncwarp();
        return best;
    }

    // Raises the best of the query's points, a thread to each.
    __device__ void raise_query_best(uint32_t row) {
        const unsigned thread = threadIdx.x % WARP;
        Number best = query_best[row][thread];
#pragma unroll
        for (unsigned j = 0; j < STRIP_POINTS; j++)
            best = max(best, cells[thread][j]);
        query_best[row][thread] = best;
    }
};

// Without words, `words` is zeroed.
template <typename Precision>
__global__ void __launch_bounds__(WARPS *WARP)
    run_by_pairs(Tasks tasks, uint64_t first_task, uint64_t end_task, Precision precision,
                 Postings::View words) {
    __shared__ Tile<Precision> tiles[WARPS];
    Tile<Precision> &tile = tiles[threadIdx.x / WARP];
    if (first_task + thread_number() / WARP >= end_task)
        return;
    uint32_t task = 0;
    const size_t index = tasks.find(first_task + thread_number() / WARP, &task);
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);

    // A side's sum can be made if the task takes in all of the other side.
    const bool is_whole = tasks.is_whole(query, member);
    const bool sums_query = is_whole || task < query.strips();
    const bool sums_member = is_whole || !sums_query;
    const uint32_t first_row = sums_member ? 0 : task;
    const uint32_t rows = sums_member ? query.strips() : 1;
    const uint32_t first_column = sums_query ? 0 : task - query.strips();
    const uint32_t end_column = sums_query ? member.strips() : first_column + 1;

    for (auto &best : tile.query_best)
        best[threadIdx.x % WARP] = 0;
    for (uint32_t column = first_column; column < end_column; column++) {
        const uint32_t place = member.place_in(tasks.members, column);
        typename Precision::Number member_best = 0;
        for (uint32_t row = 0; row < rows; row++) {
            member_best = max(member_best, tile.fill(precision, tasks, words, query, first_row + row, place));
            if (sums_query)
                tile.raise_query_best(row);
        }
        if (sums_member)
            add_strip(precision, tasks.members.block, member, column, member_best, &tasks.sums[index].member);
    }
    for (uint32_t row = 0; sums_query && row < rows; row++)
        add_strip(precision, tasks.queries.block, query, first_row + row,
                  tile.query_best[row][threadIdx.x % WARP], &tasks.sums[index].query);
}
