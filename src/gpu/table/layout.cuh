// Where the levels of a scan through tables lie.
#pragma once

#include "gpu/level.cuh"
#include "gpu/table/word_rows.cuh"
#include "query/device/job.h"

// The table is cut into panels with a cache line for each place. Each is gathered on its own, so that it
// stays in the L2 cache. A column is a slot of a query or, among coarse levels, a group. One more line for
// each place holds its best level for each of a set of queries.
constexpr unsigned ROW_BYTES = 128;
template <typename Level> constexpr unsigned ROW_LEVELS = ROW_BYTES / sizeof(Level);
template <typename Level> constexpr bool IS_COARSE = sizeof(Level) == 1;
template <typename Level> constexpr unsigned COLUMN_SLOTS = IS_COARSE<Level> ? BUNDLE_SLOTS : 1;

template <typename Level, unsigned COUNT> struct alignas(COUNT * sizeof(Level)) Levels { Level at[COUNT]; };

// Where a column of the pass is in the table, which is [panel][place][column of the panel].
template <typename Level> __device__ size_t cell(uint32_t place_count, uint32_t place, uint32_t column) {
    return (size_t{column / ROW_LEVELS<Level>} * place_count + place) * ROW_LEVELS<Level> +
           column % ROW_LEVELS<Level>;
}

// A fine scan also keeps each bundle's best level, as [sheet][place][bundle of the sheet], which is less to
// read again.
constexpr unsigned SHEET_BUNDLES = SHEET_COLUMNS / BUNDLE_SLOTS;
static_assert(2 * THREAD_COLUMNS == BUNDLE_SLOTS, "two threads make a fine bundle");

__device__ inline size_t bundle_cell(uint32_t place_count, uint32_t place, uint32_t bundle) {
    return (size_t{bundle / SHEET_BUNDLES} * place_count + place) * SHEET_BUNDLES + bundle % SHEET_BUNDLES;
}
