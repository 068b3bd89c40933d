// Limits on the outcome of the best warping path, found by trying paths and without filling the cell table.
// For two trajectories that are far apart, the worst link is mostly near one of the corners, and is then
// found exactly.
#pragma once

#include "cpu/kernels/traverse.h"

enum {
    MOST_FAILURES = 384, // cells that are too far or met again, after which a flood gives up
    STACK_CELLS = 1024,  // the oldest are overwritten; too few failures are allowed to come back to them
    SEEN_ROWS = 32,
    SEEN_COLUMNS = 32, // of the cells that a flood remembers; forgetting a cell costs only time
};

// Of squared chords.
typedef struct Interval {
    double least, most;
} Interval;

typedef struct Cell {
    uint32_t row, column;
} Cell;

// The table as seen from one of its two corners.
typedef struct Course {
    Sides sides;
    bool is_backwards;
    Cell goal;
} Course;

static inline double square_at(const Course *course, Cell cell) {
    const Line *rows = &course->sides.rows;
    const Line *columns = &course->sides.columns;
    const Cell own =
        course->is_backwards ? (Cell){course->goal.row - cell.row, course->goal.column - cell.column} : cell;
    return vector_square(vector_difference(place_at(rows->block, rows->places[own.row]),
                                           place_at(columns->block, columns->places[own.column])));
}

static inline bool is_goal(const Course *course, Cell cell) {
    return cell.row == course->goal.row && cell.column == course->goal.column;
}

// Lists the cells that follow a cell other than the goal, and returns their number. The last stays closest
// to the straight line between the corners.
static inline size_t list_next(const Course *course, Cell cell, Cell *next) {
    const Cell down = {cell.row + 1, cell.column};
    const Cell right = {cell.row, cell.column + 1};
    const Cell diagonal = {cell.row + 1, cell.column + 1};
    if (cell.row == course->goal.row || cell.column == course->goal.column) {
        next[0] = cell.row == course->goal.row ? right : down;
        return 1;
    }
    const bool is_ahead =
        (uint64_t)diagonal.column * course->goal.row > (uint64_t)diagonal.row * course->goal.column;
    next[0] = right;
    next[1] = is_ahead ? diagonal : down;
    next[2] = is_ahead ? down : diagonal;
    return 3;
}

// A flood may take a fraction of the time that the band would take. A straight trajectory has a band about as
// wide as the columns that lie within the outcome of a row.
static inline size_t failures_worth_having(const Course *course, double least) {
    const Line *columns = &course->sides.columns;
    const double span =
        vector_square(vector_difference(place_at(columns->block, columns->places[0]),
                                        place_at(columns->block, columns->places[columns->count - 1])));
    const double share = least < span ? least / span : 1;
    return (size_t)fmin((double)course->sides.rows.count * columns->count * share / 128 + 4, MOST_FAILURES);
}

typedef struct Obstacle {
    double square;
    Cell cell;
} Obstacle;

// Goes depth first through the cells that are no worse than `least`. When none is left, every path must pass
// an obstacle, so `least` rises to the lowest obstacle. If it reaches the goal, then `least` is the outcome.
static inline Interval flood(const Course *course, double least, double limit) {
    Cell stack[STACK_CELLS] = {{0, 0}};
    Obstacle obstacles[MOST_FAILURES];
    uint64_t seen[SEEN_ROWS][SEEN_COLUMNS] = {{0}};
    size_t obstacle_count = 0;
    size_t failures_left = failures_worth_having(course, least);
    for (size_t depth = 1; failures_left > 0 && least <= limit;) {
        if (depth == 0) {
            size_t lowest = 0;
            for (size_t i = 1; i < obstacle_count; i++)
                lowest = obstacles[i].square < obstacles[lowest].square ? i : lowest;
            least = MAX(least, obstacles[lowest].square);
            depth = list_next(course, obstacles[lowest].cell, stack);
            obstacles[lowest] = obstacles[--obstacle_count];
            continue;
        }
        const Cell cell = stack[--depth % STACK_CELLS];
        uint64_t *mark = &seen[cell.row % SEEN_ROWS][cell.column % SEEN_COLUMNS];
        const uint64_t name = ((uint64_t)cell.row << 32 | cell.column) + 1;
        const double square = square_at(course, cell);
        if (*mark == name || square > least) {
            if (*mark != name)
                obstacles[obstacle_count++] = (Obstacle){square, cell};
            failures_left--;
        } else if (is_goal(course, cell)) {
            return (Interval){least, least};
        } else {
            Cell next[3];
            const size_t count = list_next(course, cell, next);
            for (size_t i = 0; i < count; i++)
                stack[depth++ % STACK_CELLS] = next[i];
        }
        *mark = name;
    }
    return (Interval){least, INFINITY};
}

// Returns the worst link of a path that never turns back, and is at least `worst`.
static inline double walk_greedily(const Course *course, double worst, double limit) {
    for (Cell cell = {0, 0}; !is_goal(course, cell) && worst <= limit;) {
        Cell next[3];
        size_t left = list_next(course, cell, next);
        double best = INFINITY;
        while (left-- > 0 && best > worst) {
            const double square = square_at(course, next[left]);
            cell = square < best ? next[left] : cell;
            best = MIN(best, square);
        }
        worst = MAX(worst, best);
    }
    return worst <= limit ? worst : INFINITY;
}

// It does no more once the outcome is known to be above the limit.
static inline Interval enclose_worst_link(Sides sides, double limit) {
    Course course = {sides, false, {sides.rows.count - 1, sides.columns.count - 1}};
    const double first = square_at(&course, (Cell){0, 0});
    const double last = square_at(&course, course.goal);
    // The flood starts at the worse corner, where it has the least room to spread.
    course.is_backwards = last > first;
    Interval found = flood(&course, MAX(first, last), limit);
    if (found.most == INFINITY)
        found.most = walk_greedily(&course, found.least, limit);
    return found;
}

// Returns more than the sum of the angles along the path that always takes the cheapest next cell.
static inline double sum_greedily(Sides sides) {
    const Course course = {sides, false, {sides.rows.count - 1, sides.columns.count - 1}};
    Cell cell = {0, 0};
    double sum = 0;
    for (double square = square_at(&course, cell);;) {
        sum += sqrt(square) * (1 + square * (1.0 / 6)); // which no arc exceeds
        if (is_goal(&course, cell))
            return sum * (1 + 0x1p-20);
        Cell next[3];
        square = INFINITY;
        for (size_t left = list_next(&course, cell, next); left-- > 0;) {
            const double own = square_at(&course, next[left]);
            cell = own < square ? next[left] : cell;
            square = MIN(square, own);
        }
    }
}
