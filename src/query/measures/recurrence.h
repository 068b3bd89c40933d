// The ways in which the kernels can fill a cell table.
//
// The cell table of two trajectories has a row for each point of the longer trajectory and a column for each
// point of the other. A recurrence is the rule that works out a cell from its neighbours and from the cost of
// its two points. The table's outcome is its last cell, in a unit that suits the kernels.
//
// A recurrence that matches a part is not symmetric, so there the query gives the rows. A path may start in
// any column, since the top border is 0. It may also end in any column, since one more row follows, the *free
// row*, whose cells cost nothing.
//
// Kernels are compiled for each recurrence and not for each measure, so several measures can share one.
// Every switch on a Recurrence lists all cases, so that a new recurrence fails to compile until it is
// handled.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/geodesy.h"
#include "base/shared.h"

// clang-format off
#define EACH_RECURRENCE(row) \
    /* The largest remoteness of a point from its nearest on the other side. It keeps minima, not cells. */ \
    row(RECURRENCE_NEAREST) \
    /* The largest remoteness along the best warping path. */ \
    row(RECURRENCE_WORST_LINK) \
    /* The sum of the angles along the best warping path, in radians. */ \
    row(RECURRENCE_SUMMED_LINKS) \
    /* The same two, along the best path that takes all rows but only a stretch of the columns. */ \
    row(RECURRENCE_WORST_LINK_TO_PART) \
    row(RECURRENCE_SUMMED_LINKS_TO_PART) \
    /* The number of rows that are left out of the longest common subsequence. */ \
    row(RECURRENCE_UNMATCHED_ROWS) \
    /* The fewest inserts, deletes and substitutions. */ \
    row(RECURRENCE_EDITS)
// clang-format on

#define LIST_RECURRENCE(recurrence) recurrence,
typedef enum Recurrence { EACH_RECURRENCE(LIST_RECURRENCE) } Recurrence;

// What the cost of two points is, and with that the unit of an outcome.
typedef enum CostKind {
    COST_REMOTENESS, // a number that rises with their distance: up to a right angle, their squared chord
    COST_ANGLE,      // in radians
    COST_MISMATCH,   // 0 if they are within eps, and otherwise 1
} CostKind;

// Returns the great-circle distance between two points of this remoteness.
static inline double metres_of_remoteness(double remoteness) {
    return EARTH_RADIUS_M *
           (remoteness <= 2 ? 2 * asin(sqrt(remoteness) / 2) : M_PI - 2 * asin(1 / sqrt(remoteness)));
}

SHARED_INLINE CostKind cost_kind(Recurrence recurrence) {
    switch (recurrence) {
    case RECURRENCE_NEAREST:
    case RECURRENCE_WORST_LINK:
    case RECURRENCE_WORST_LINK_TO_PART:
        return COST_REMOTENESS;
    case RECURRENCE_SUMMED_LINKS:
    case RECURRENCE_SUMMED_LINKS_TO_PART:
        return COST_ANGLE;
    case RECURRENCE_UNMATCHED_ROWS:
    case RECURRENCE_EDITS:
        return COST_MISMATCH;
    }
    __builtin_unreachable();
}

SHARED_INLINE bool counts_matches(Recurrence recurrence) {
    return cost_kind(recurrence) == COST_MISMATCH;
}

// True if an outcome is the cost of one pair of points, and false if it is a sum of costs.
SHARED_INLINE bool takes_the_worst(Recurrence recurrence) {
    return cost_kind(recurrence) == COST_REMOTENESS;
}

// Which points a path through the table must link.
typedef enum PathKind {
    PATH_LEAVES_POINTS_OUT,
    PATH_TAKES_ALL_POINTS,   // so it links the two first points, and the two last
    PATH_TAKES_SOME_COLUMNS, // all rows, and consecutive columns
} PathKind;

SHARED_INLINE PathKind path_kind(Recurrence recurrence) {
    switch (recurrence) {
    case RECURRENCE_WORST_LINK:
    case RECURRENCE_SUMMED_LINKS:
        return PATH_TAKES_ALL_POINTS;
    case RECURRENCE_WORST_LINK_TO_PART:
    case RECURRENCE_SUMMED_LINKS_TO_PART:
        return PATH_TAKES_SOME_COLUMNS;
    case RECURRENCE_NEAREST:
    case RECURRENCE_UNMATCHED_ROWS:
    case RECURRENCE_EDITS:
        return PATH_LEAVES_POINTS_OUT;
    }
    __builtin_unreachable();
}

SHARED_INLINE bool pairs_the_ends(Recurrence recurrence) {
    return path_kind(recurrence) == PATH_TAKES_ALL_POINTS;
}

SHARED_INLINE bool matches_a_part(Recurrence recurrence) {
    return path_kind(recurrence) == PATH_TAKES_SOME_COLUMNS;
}

// True if two trajectories with a small outcome must have nearly the same box.
SHARED_INLINE bool goes_by_outlines(Recurrence recurrence) {
    return takes_the_worst(recurrence) && !matches_a_part(recurrence);
}

// True if no path enters from the left border. Paths then go on only from the live cells of a row, its band.
SHARED_INLINE bool has_band(Recurrence recurrence) {
    return path_kind(recurrence) != PATH_LEAVES_POINTS_OUT;
}

SHARED_INLINE bool query_gives_the_rows(Recurrence recurrence, uint32_t query_points, uint32_t other_points) {
    return matches_a_part(recurrence) || query_points > other_points;
}

// The rows of the table, given the points that give the rows.
SHARED_INLINE uint32_t rows_with_free_row(Recurrence recurrence, uint32_t points) {
    return points + (matches_a_part(recurrence) ? 1 : 0);
}

// No table between two blocks has more columns, given the longest trajectory of each block.
SHARED_INLINE uint32_t most_columns(Recurrence recurrence, uint32_t longest_query, uint32_t longest_member) {
    return query_gives_the_rows(recurrence, longest_query, longest_member) ? longest_member : longest_query;
}

// No table with so many rows and columns has a smaller outcome.
SHARED_INLINE uint32_t least_outcome(Recurrence recurrence, uint32_t rows, uint32_t columns) {
    return counts_matches(recurrence) ? rows - columns : 0;
}

// The cell above the table after so many columns.
SHARED_INLINE double top_border(Recurrence recurrence, uint32_t columns) {
    switch (recurrence) {
    case RECURRENCE_NEAREST:
        return HUGE_VAL;
    case RECURRENCE_WORST_LINK:
    case RECURRENCE_SUMMED_LINKS:
        return columns == 0 ? 0 : HUGE_VAL;
    case RECURRENCE_WORST_LINK_TO_PART:
    case RECURRENCE_SUMMED_LINKS_TO_PART:
    case RECURRENCE_UNMATCHED_ROWS:
        return 0;
    case RECURRENCE_EDITS:
        return columns;
    }
    __builtin_unreachable();
}

// The cell to the left of the table after so many rows.
SHARED_INLINE double left_border(Recurrence recurrence, uint32_t rows) {
    switch (recurrence) {
    case RECURRENCE_NEAREST:
    case RECURRENCE_WORST_LINK:
    case RECURRENCE_SUMMED_LINKS:
    case RECURRENCE_EDITS:
        return top_border(recurrence, rows);
    case RECURRENCE_WORST_LINK_TO_PART:
    case RECURRENCE_SUMMED_LINKS_TO_PART:
        return rows == 0 ? 0 : HUGE_VAL;
    case RECURRENCE_UNMATCHED_ROWS:
        return rows;
    }
    __builtin_unreachable();
}

// True if a cell stays the same when the cell above it and the cell to its left change places.
SHARED_INLINE bool treats_sides_alike(Recurrence recurrence) {
    switch (recurrence) {
    case RECURRENCE_NEAREST:
    case RECURRENCE_WORST_LINK:
    case RECURRENCE_SUMMED_LINKS:
    case RECURRENCE_WORST_LINK_TO_PART:
    case RECURRENCE_SUMMED_LINKS_TO_PART:
    case RECURRENCE_EDITS:
        return true;
    case RECURRENCE_UNMATCHED_ROWS:
        return false;
    }
    __builtin_unreachable();
}

// A measure may divide its outcome by the number of points of the longer or of the shorter trajectory, so
// that long trajectories do not score worse.
typedef enum Divisor { DIVIDE_BY_NOTHING, DIVIDE_BY_LONGER, DIVIDE_BY_SHORTER } Divisor;

SHARED_INLINE uint32_t divisor_value(Divisor divisor, uint32_t rows, uint32_t columns) {
    switch (divisor) {
    case DIVIDE_BY_NOTHING:
        return 1;
    case DIVIDE_BY_LONGER:
        return rows;
    case DIVIDE_BY_SHORTER:
        return columns;
    }
    __builtin_unreachable();
}
