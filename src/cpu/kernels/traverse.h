// Fills a distance's table in linear memory, a strip of rows at a time, for either precision.
//
// Each lane of a vector holds a few rows, and is one column behind the lane with the rows above it. That is
// the next lane, so that the columns of a step lie in order in memory.
//
// Cells never fall along a path. So once a cell is above a limit on the outcome it is dead, and a strip need
// fill only its band: the columns that live cells lead to.
//
// The including file first defines `Scalar`, `Real`, point_cost and what it needs; real_shift_in; FAR_OFF, a
// coordinate that is far from every point; and LANE_ROWS.
#pragma once

#include "base/array.h"
#include "cpu/kernels/tasks.h"

enum {
    WIDTH = sizeof(Real) / sizeof(Scalar),
    STRIP_ROWS = WIDTH * LANE_ROWS,
    STEPS_PER_LOOK = 4, // at whether the strip has left its band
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
// Where that border is infinite, any point will do, and a near point has the quicker cost.
SPECIALISED Columns lay_out_columns(Recurrence recurrence, Line line, Vector3 origin, Scalar *scratch) {
    const size_t length = line.count + 2 * (size_t)WIDTH;
    scratch += WIDTH;
    const Columns columns = {scratch, scratch + length, scratch + 2 * length, scratch + 3 * length,
                             line.count};
    for (ptrdiff_t j = -WIDTH; j < (ptrdiff_t)line.count + WIDTH; j++) {
        columns.x[j] = columns.y[j] = columns.z[j] = FAR_OFF;
        const ptrdiff_t point = MIN(MAX(j, 0), (ptrdiff_t)line.count - 1);
        if (point == j || has_band(recurrence))
            put_point(line, (size_t)point, origin, &columns.x[j], &columns.y[j], &columns.z[j]);
        columns.cells[j] = (Scalar)top_border(recurrence, (uint32_t)MAX(j, 0) + 1);
    }
    return columns;
}

// The columns from the first live cell of a row to its last.
typedef struct Band {
    ptrdiff_t first, last;
} Band;

SPECIALISED bool all_are_dead(const Real *cells, Real more, Scalar limit) {
    UNROLLED
    for (size_t r = 0; r < LANE_ROWS; r++)
        more = real_min(more, cells[r]);
    bool are_dead = true;
    for (size_t lane = 0; lane < WIDTH; lane++)
        are_dead &= more[lane] > limit;
    return are_dead;
}

// Moves `columns.cells` down by a strip. Returns the cell of its last real row and the last column, if that
// row is the table's last; for Hausdorff, the largest of its rows' least costs. It widens the band of the row
// above to the last column that it has filled.
SPECIALISED Scalar fill_strip(const DistanceModel *model, Recurrence recurrence, Line rows, uint32_t first,
                              Vector3 origin, Columns columns, Scalar limit, Band *band) {
    Scalar x[LANE_ROWS][WIDTH];
    Scalar y[LANE_ROWS][WIDTH];
    Scalar z[LANE_ROWS][WIDTH];
    Scalar most_cost[LANE_ROWS][WIDTH]; // 0 in the free row
    Scalar cells[LANE_ROWS + 1][WIDTH]; // the first is for the row above each lane's
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        const uint32_t top = first + (WIDTH - 1 - lane) * LANE_ROWS;
        for (uint32_t r = 0; r < LANE_ROWS; r++)
            put_point(rows, MIN(top + r, rows.count - 1), origin, &x[r][lane], &y[r][lane], &z[r][lane]);
        for (uint32_t r = 0; matches_a_part(recurrence) && r < LANE_ROWS; r++)
            most_cost[r][lane] = top + r < rows.count ? INFINITY : 0;
        for (uint32_t r = 0; r <= LANE_ROWS; r++)
            cells[r][lane] = (Scalar)left_border(recurrence, top + r);
    }
    Real left[LANE_ROWS];
    UNROLLED
    for (size_t r = 0; r < LANE_ROWS; r++)
        left[r] = *(Real *)cells[r + 1];
    Real earlier_above = *(Real *)cells[0];
    Real bottom = left[LANE_ROWS - 1];

    const uint32_t rows_left = rows_with_free_row(recurrence, rows.count) - first;
    const uint32_t last = recurrence == RECURRENCE_NEAREST ? STRIP_ROWS - 1 : MIN(rows_left, STRIP_ROWS) - 1;
    const ptrdiff_t steps = (ptrdiff_t)columns.count + last / LANE_ROWS;
    ptrdiff_t next_look = band->last + WIDTH + 1;
    ptrdiff_t step = band->first;
    for (; step < steps; step++) {
        if (has_band(recurrence) && step == next_look) {
            if (all_are_dead(left, earlier_above, limit))
                break;
            next_look += STEPS_PER_LOOK;
        }
        const ptrdiff_t j = step - (WIDTH - 1);
        const RealPoint column = {*(Real *)(columns.x + j), *(Real *)(columns.y + j),
                                  *(Real *)(columns.z + j)};
        Real diagonal = earlier_above;
        earlier_above = bottom = real_shift_in(bottom, columns.cells[step]);
        UNROLLED
        for (size_t r = 0; r < LANE_ROWS; r++) {
            const RealPoint row = {*(Real *)x[r], *(Real *)y[r], *(Real *)z[r]};
            Real cost = point_cost(model, recurrence, row, column);
            if (matches_a_part(recurrence))
                cost = real_min(cost, *(Real *)most_cost[r]);
            fill_cell(recurrence, cost, &diagonal, &bottom, &left[r]);
        }
        columns.cells[j] = bottom[0];
    }
    band->last = MIN(step, (ptrdiff_t)columns.count) - 1;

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

// Narrows the band to the live cells of the last row that was filled. Returns false if there are none.
SPECIALISED bool narrow_band(Recurrence recurrence, Columns columns, Scalar limit, Band *band) {
    // A path may also enter from the left border, so the band stays whole.
    if (!has_band(recurrence))
        return extreme_cell(columns, false) <= limit;
    while (band->first <= band->last && columns.cells[band->first] > limit)
        columns.cells[band->first++] = INFINITY;
    while (band->first <= band->last && columns.cells[band->last] > limit)
        columns.cells[band->last--] = INFINITY;
    return band->first <= band->last;
}

typedef struct Sides {
    Line rows, columns;
} Sides;

static inline Sides sides_of(const PairWork *work, Pair pair) {
    const Line query = line_of(work->queries, pair.query);
    const Line member = line_of(work->block, pair.member);
    return query_gives_the_rows(work->job->distance.recurrence, query.count, member.count)
               ? (Sides){query, member}
               : (Sides){member, query};
}

// The limit beyond which the pair's outcome is of no use. A small table is quicker to fill than this is to
// find.
static inline Scalar useful_limit(const PairWork *work, Pair pair, Sides sides) {
    const uint32_t least_bound = least_bound_of(work, pair);
    return least_bound == 0 || sides.rows.count <= STRIP_ROWS
               ? INFINITY
               : outcome_limit(&work->job->distance, least_bound, sides.rows.count, sides.columns.count);
}

// What decides whether a cell is dead.
typedef struct Limit {
    Scalar outcome;
    const double *still_to_come; // NULL, or for each run of the rows the least that it and the later runs add
} Limit;

// For the cells above this row.
static inline Scalar limit_before(Limit limit, uint32_t row, uint32_t rows) {
    return limit.still_to_come ? (Scalar)(limit.outcome - limit.still_to_come[runs_for(MIN(row, rows))])
                               : limit.outcome;
}

SPECIALISED Scalar fill_table(const PairWork *work, Recurrence recurrence, Sides sides, Vector3 origin,
                              Limit limits, Scalar *scratch, unsigned worker) {
    const Scalar limit = limits.outcome;
    if ((Scalar)least_outcome(recurrence, sides.rows.count, sides.columns.count) > limit)
        return INFINITY;
    const DistanceModel model = work->job->distance;
    const Columns columns = lay_out_columns(recurrence, sides.columns, origin, scratch);
    Band band = {0, matches_a_part(recurrence) ? (ptrdiff_t)columns.count - 1 : 0};
    Scalar outcome = 0;
    size_t unpolled_cells = 0;
    for (uint32_t first = 0; first < rows_with_free_row(recurrence, sides.rows.count); first += STRIP_ROWS) {
        if (limit == INFINITY)
            band.last = columns.count;
        else if (first > 0 && (recurrence == RECURRENCE_NEAREST
                                   ? outcome > limit
                                   : !narrow_band(recurrence, columns,
                                                  limit_before(limits, first, sides.rows.count), &band)))
            return INFINITY;
        if ((unpolled_cells += (size_t)columns.count * STRIP_ROWS) > CELLS_PER_POLL) {
            unpolled_cells = 0;
            if (pool_is_stopping(work->pool, worker))
                return 0;
        }
        const Scalar found = fill_strip(&model, recurrence, sides.rows, first, origin, columns,
                                        limit_before(limits, first + STRIP_ROWS, sides.rows.count), &band);
        outcome = recurrence == RECURRENCE_NEAREST ? MAX(outcome, found) : found;
    }
    const Scalar of_columns = recurrence == RECURRENCE_NEAREST ? extreme_cell(columns, true) : 0;
    outcome = MAX(outcome, of_columns);
    return outcome > limit ? INFINITY : outcome;
}

// Returns the outcome of the cell table, or INFINITY if that is above the limit.
static inline Scalar traverse(const PairWork *work, Sides sides, Vector3 origin, Limit limit, double *scratch,
                              unsigned worker) {
#define FILL_TABLE(recurrence)                                                                               \
    case recurrence:                                                                                         \
        return fill_table(work, recurrence, sides, origin, limit, (Scalar *)scratch, worker);
    switch (work->job->distance.recurrence) { EACH_RECURRENCE(FILL_TABLE) }
    __builtin_unreachable();
}
