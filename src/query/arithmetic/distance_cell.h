// The rule by which each distance fills its table, from one source for every back end and precision.
//
// The including file first defines `Real` (a float or a double, or a vector of them), real_min, real_max, and
// REAL_FUNCTION for the qualifiers.
#pragma once

#include "query/arithmetic/distance.h"

// `cost` is that of the cell's two points: for lcss and edr, 0 if they match and 1 if not. A kernel goes down
// a column, so `above` is the last to be known and is used last.
REAL_FUNCTION Real next_cell(Measure measure, Real cost, Real diagonal, Real above, Real left) {
    switch (measure) {
    case MEASURE_FRECHET:
        return real_max(cost, real_min(above, real_min(diagonal, left)));
    case MEASURE_DTW:
        return cost + real_min(above, real_min(diagonal, left));
    case MEASURE_LCSS:
        return real_min(above + 1, real_min(diagonal + cost, left));
    default:
        return real_min(above + 1, real_min(diagonal + cost, left + 1));
    }
}

// Fills a cell, and leaves the three as the cell below it needs them. Hausdorff has no table: its `left` is
// the least cost of the row so far, and its `above` that of the column.
REAL_FUNCTION void fill_cell(Measure measure, Real cost, Real *diagonal, Real *above, Real *left) {
    if (measure == MEASURE_HAUSDORFF) {
        *above = real_min(*above, cost);
        *left = real_min(*left, cost);
        return;
    }
    const Real cell = next_cell(measure, cost, *diagonal, *above, *left);
    *diagonal = *left;
    *above = *left = cell;
}
