// The ways in which the kernels can fill a cell table.
//
// The cell table of two trajectories has a row for each point of the longer trajectory and a column for each
// point of the other. A recurrence is the rule that works out a cell from its neighbours and from the cost of
// its two points. The table's outcome is its last cell, in a unit that suits the kernels.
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
        return COST_REMOTENESS;
    case RECURRENCE_SUMMED_LINKS:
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

// True if every path links the two first points and the two last, and leaves no point out.
SHARED_INLINE bool pairs_the_ends(Recurrence recurrence) {
    switch (recurrence) {
    case RECURRENCE_WORST_LINK:
    case RECURRENCE_SUMMED_LINKS:
        return true;
    case RECURRENCE_NEAREST:
    case RECURRENCE_UNMATCHED_ROWS:
    case RECURRENCE_EDITS:
        return false;
    }
    __builtin_unreachable();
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
