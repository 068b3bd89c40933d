// Fills a distance's table in linear memory, a strip of rows at a time, for either precision.
//
// Each lane of a vector holds a few rows, and is one column behind the lane with the rows above it. That is
// the next lane, so that the columns of a step lie in order in memory.
//
// The including file first defines `Scalar`, `Real`, point_cost and what it needs; real_shift_in; FAR_OFF, a
// coordinate that is far from every point; and LANE_ROWS.
#pragma once

#include "base/array.h"
#include "cpu/kernels/tasks.h"

enum {
    WIDTH = sizeof(Real) / sizeof(Scalar),
    STRIP_ROWS = WIDTH * LANE_ROWS,
    CELLS_PER_POLL = 1 << 22,
};

typedef struct Line {
    const Block *block;
    const uint32_t *places;
    uint32_t count;
} Line;

// Each array has WIDTH more entries at both ends.
typedef struct Columns {
    Scalar *x, *y, *z;
    Scalar *cells; // of the row above the strip
    uint32_t count;
} Columns;

static inline Line line_of(const Block *block, uint32_t index) {
    return (Line){block, block->slot_place + block->stat.first_slot[index], block->stat.point_count[index]};
}

static inline void put_point(Line line, size_t point, Vector3 origin, Scalar *x, Scalar *y, Scalar *z) {
    const uint32_t place = line.places[point];
    *x = (Scalar)(line.block->x[place] - origin.x);
    *y = (Scalar)(line.block->y[place] - origin.y);
    *z = (Scalar)(line.block->z[place] - origin.z);
}

// A lane that has not reached the first column meets points that match nothing, and so keeps its border.
SPECIALISED Columns lay_out_columns(Recurrence recurrence, Line line, Vector3 origin, Scalar *scratch) {
    const size_t length = line.count + 2 * (size_t)WIDTH;
    scratch += WIDTH;
    const Columns columns = {scratch, scratch + length, scratch + 2 * length, scratch + 3 * length,
                             line.count};
    for (ptrdiff_t j = -WIDTH; j < (ptrdiff_t)line.count + WIDTH; j++) {
        columns.x[j] = columns.y[j] = columns.z[j] = FAR_OFF;
        if (j >= 0 && j < line.count)
            put_point(line, (size_t)j, origin, &columns.x[j], &columns.y[j], &columns.z[j]);
        columns.cells[j] = (Scalar)top_border(recurrence, (uint32_t)MAX(j, 0) + 1);
    }
    return columns;
}

// Moves `columns.cells` down by a strip. Returns the cell of its last real row and the last column, if that
// row is the table's last; for Hausdorff, the largest of its rows' least costs.
SPECIALISED Scalar fill_strip(const DistanceModel *model, Recurrence recurrence, Line rows, uint32_t first,
                              Vector3 origin, Columns columns) {
    Scalar x[LANE_ROWS][WIDTH];
    Scalar y[LANE_ROWS][WIDTH];
    Scalar z[LANE_ROWS][WIDTH];
    Scalar cells[LANE_ROWS + 1][WIDTH]; // the first is for the row above each lane's
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        const uint32_t top = first + (WIDTH - 1 - lane) * LANE_ROWS;
        for (uint32_t r = 0; r < LANE_ROWS; r++)
            put_point(rows, MIN(top + r, rows.count - 1), origin, &x[r][lane], &y[r][lane], &z[r][lane]);
        for (uint32_t r = 0; r <= LANE_ROWS; r++)
            cells[r][lane] = (Scalar)left_border(recurrence, top + r);
    }
    Real left[LANE_ROWS];
    UNROLLED
    for (size_t r = 0; r < LANE_ROWS; r++)
        left[r] = *(Real *)cells[r + 1];
    Real earlier_above = *(Real *)cells[0];
    Real bottom = left[LANE_ROWS - 1];

    const uint32_t last =
        recurrence == RECURRENCE_NEAREST ? STRIP_ROWS - 1 : MIN(rows.count - first, STRIP_ROWS) - 1;
    for (ptrdiff_t step = 0; step < (ptrdiff_t)columns.count + last / LANE_ROWS; step++) {
        const ptrdiff_t j = step - (WIDTH - 1);
        const RealPoint column = {*(Real *)(columns.x + j), *(Real *)(columns.y + j),
                                  *(Real *)(columns.z + j)};
        Real diagonal = earlier_above;
        earlier_above = bottom = real_shift_in(bottom, columns.cells[step]);
        UNROLLED
        for (size_t r = 0; r < LANE_ROWS; r++) {
            const RealPoint row = {*(Real *)x[r], *(Real *)y[r], *(Real *)z[r]};
            fill_cell(recurrence, point_cost(model, recurrence, row, column), &diagonal, &bottom, &left[r]);
        }
        columns.cells[j] = bottom[0];
    }

    UNROLLED
    for (size_t r = 0; r < LANE_ROWS; r++)
        *(Real *)cells[r] = left[r];
    Scalar result = cells[last % LANE_ROWS][WIDTH - 1 - last / LANE_ROWS];
    for (size_t i = 0; recurrence == RECURRENCE_NEAREST && i < STRIP_ROWS; i++)
        result = MAX(result, cells[i / WIDTH][i % WIDTH]);
    return result;
}

SPECIALISED Scalar extreme_cell(Columns columns, bool largest) {
    Real extremes = columns.cells[0] - (Real){0};
    size_t j = 0;
    for (; j + WIDTH <= columns.count; j += WIDTH)
        extremes = largest ? real_max(extremes, *(Real *)(columns.cells + j))
                           : real_min(extremes, *(Real *)(columns.cells + j));
    Scalar extreme = extremes[0];
    for (size_t i = 0; i < WIDTH; i++) {
        const Scalar cell = columns.cells[MIN(j + i, columns.count - 1)];
        extreme = largest ? MAX(extreme, MAX(extremes[i], cell)) : MIN(extreme, MIN(extremes[i], cell));
    }
    return extreme;
}

// Gives up, with a lower limit on the outcome, once that has a bound below `least_bound`.
SPECIALISED Scalar fill_table(const CellTables *tables, Recurrence recurrence, Pair pair, Vector3 origin,
                              uint32_t least_bound, unsigned worker) {
    const DistanceModel model = tables->job->distance;
    const Line query = line_of(tables->queries, pair.query);
    const Line member = line_of(tables->block, pair.member);
    const Line rows = query.count > member.count ? query : member;
    const Columns columns = lay_out_columns(recurrence, query.count > member.count ? member : query, origin,
                                            (Scalar *)(tables->scratch + tables->scratch_doubles * worker));
    Scalar outcome = 0;
    size_t unpolled_cells = 0;
    for (uint32_t first = 0; first < rows.count; first += STRIP_ROWS) {
        if (first > 0 && least_bound > 0) {
            // Every path crosses the last row filled, and cells never fall along a path.
            const Scalar limit = recurrence == RECURRENCE_NEAREST ? outcome : extreme_cell(columns, false);
            if (distance_bound(&model, (float)limit, rows.count, columns.count) < least_bound)
                return limit;
        }
        if ((unpolled_cells += (size_t)columns.count * STRIP_ROWS) > CELLS_PER_POLL) {
            unpolled_cells = 0;
            if (pool_is_stopping(tables->pool, worker))
                return 0;
        }
        const Scalar found = fill_strip(&model, recurrence, rows, first, origin, columns);
        outcome = recurrence == RECURRENCE_NEAREST ? MAX(outcome, found) : found;
    }
    const Scalar of_columns = recurrence == RECURRENCE_NEAREST ? extreme_cell(columns, true) : 0;
    return MAX(outcome, of_columns);
}

static inline Scalar traverse(const CellTables *tables, Pair pair, Vector3 origin, uint32_t least_bound,
                              unsigned worker) {
#define FILL_TABLE(recurrence)                                                                               \
    case recurrence:                                                                                         \
        return fill_table(tables, recurrence, pair, origin, least_bound, worker);
    switch (tables->job->distance.recurrence) { EACH_RECURRENCE(FILL_TABLE) }
    __builtin_unreachable();
}
