// What the published designs share: a block of 256 threads for each pair of trajectories, which goes through
// their pairs of points in tiles of 16 x 16 and keeps the maxima of rows and columns in shared memory.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "gpu/extras/extras.cuh"
#include "gpu/level.cuh"

constexpr unsigned TILE_SIDE = 16;
constexpr unsigned KEPT_MAXIMA = 1024; // of each side; a longer pair is gone through once for each side

// For one pair, of points or of words. It has one thread block, and cuSPARSE counts in 32 bits.
constexpr size_t MOST_PRODUCTS = size_t{1} << 30;

inline Status refuse_pair(const Job &job, Error *error) {
    return FAIL(error, TRAJDB_BAD_ARGUMENT,
                "a pair of trajectories is past the %s kernel's limit of 2^30 products; use ⟦kernel=fused⟧",
                kernel_name(job.kernel));
}

// Slots [first, end).
struct Span {
    uint32_t first, end;
};

// Raises the maxima of the spans' points, or of only one side if the other's pointer is null.
// text(query's slot, member's slot) is their dot product.
template <typename Text>
__device__ void sweep_tiles(const Side &queries, Span rows, const Side &members, Span columns,
                            const StsBound &bound, const Text &text, uint32_t *row_best,
                            uint32_t *column_best) {
    for (uint32_t row = rows.first + threadIdx.x % TILE_SIDE; row < rows.end; row += TILE_SIDE) {
        const float4 here = queries.offset_at(row);
        uint32_t best = 0;
        for (uint32_t column = columns.first + threadIdx.x / TILE_SIDE; column < columns.end;
             column += TILE_SIDE) {
            const uint32_t level =
                level_of(bound, chord_squared(here, members.offset_at(column)), text(row, column));
            best = max(best, level);
            if (column_best && level > 0)
                atomicMax(&column_best[column - columns.first], level);
        }
        if (row_best && best > 0)
            atomicMax(&row_best[row - rows.first], best);
    }
}

// One query against the members from `first_member`, a thread block for each.
template <typename Text>
__global__ void __launch_bounds__(THREADS)
    reduce_pairs(Side queries, uint32_t query, Side members, uint32_t first_member, StsBound bound, Text text,
                 uint32_t *bounds) {
    using BlockReduce = cub::BlockReduce<uint32_t, THREADS>;
    __shared__ BlockReduce::TempStorage storage;
    __shared__ uint32_t row_best[KEPT_MAXIMA];
    __shared__ uint32_t column_best[KEPT_MAXIMA];
    const uint32_t member = first_member + blockIdx.x;
    const auto span_of = [](const StatInfoTable &stat, uint32_t index) {
        return Span{stat.first_slot[index], stat.first_slot[index] + stat.point_count[index]};
    };
    const Span rows = span_of(queries.block.stat, query);
    const Span columns = span_of(members.block.stat, member);

    uint32_t share = 0; // of the bound, from the thread's part of the maxima
    const auto pass = [&](Span some_rows, Span some_columns, bool of_rows, bool of_columns) {
        const uint32_t row_count = of_rows ? some_rows.end - some_rows.first : 0;
        const uint32_t column_count = of_columns ? some_columns.end - some_columns.first : 0;
        for (uint32_t i = threadIdx.x; i < max(row_count, column_count); i += THREADS)
            row_best[i] = column_best[i] = 0;
        __syncthreads();
        sweep_tiles(queries, some_rows, members, some_columns, bound, text, of_rows ? row_best : nullptr,
                    of_columns ? column_best : nullptr);
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < max(row_count, column_count); i += THREADS)
            share += half_bound(&bound, row_best[i], rows.end - rows.first) +
                     half_bound(&bound, column_best[i], columns.end - columns.first);
    };
    if (max(rows.end - rows.first, columns.end - columns.first) <= KEPT_MAXIMA) {
        pass(rows, columns, true, true);
    } else {
        for (uint32_t row = rows.first; row < rows.end; row += KEPT_MAXIMA)
            pass({row, min(row + KEPT_MAXIMA, rows.end)}, columns, true, false);
        for (uint32_t column = columns.first; column < columns.end; column += KEPT_MAXIMA)
            pass(rows, {column, min(column + KEPT_MAXIMA, columns.end)}, false, true);
    }
    share = BlockReduce(storage).Sum(share);
    if (threadIdx.x == 0)
        bounds[size_t{query} * members.block.stat.count + member] = share;
}

// Sets the bounds of one query and members [first_member, end_member).
template <typename Text>
Status launch_reduction(Gpu &gpu, const Job &job, uint32_t query, uint32_t first_member, uint32_t end_member,
                        Text text, Error *error) {
    reduce_pairs<<<end_member - first_member, THREADS>>>(
        gpu.queries.side(), query, gpu.block->side(), first_member, job.model.fine, text, gpu.bounds.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
