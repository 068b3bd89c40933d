// The rule by which each recurrence fills a cell, from one source for every back end and precision.
//
// The including file first defines `Real` (a float or a double, or a vector of them), real_min, real_max, and
// REAL_FUNCTION for the qualifiers.
#pragma once

#include "query/arithmetic/distance.h"

// `cost` is that of the cell's two points (see CostKind). A kernel goes down a column, so `above` is the last
// to be known and is used last.
REAL_FUNCTION Real next_cell(Recurrence recurrence, Real cost, Real diagonal, Real above, Real left) {
    switch (recurrence) {
    case RECURRENCE_NEAREST: // which has no cells; see fill_cell
        return cost;
    case RECURRENCE_WORST_LINK:
    case RECURRENCE_WORST_LINK_TO_PART:
        return real_max(cost, real_min(above, real_min(diagonal, left)));
    case RECURRENCE_SUMMED_LINKS:
    case RECURRENCE_SUMMED_LINKS_TO_PART:
        return cost + real_min(above, real_min(diagonal, left));
    case RECURRENCE_UNMATCHED_ROWS:
        return real_min(above + 1, real_min(diagonal + cost, left));
    case RECURRENCE_EDITS:
        return real_min(above + 1, real_min(diagonal + cost, left + 1));
    }
    __builtin_unreachable();
}

// Fills a cell, and leaves the three as the cell below it needs them. RECURRENCE_NEAREST has no cells: its
// `left` is the least cost of the row so far, and its `above` that of the column.
REAL_FUNCTION void fill_cell(Recurrence recurrence, Real cost, Real *diagonal, Real *above, Real *left) {
    if (recurrence == RECURRENCE_NEAREST) {
        *above = real_min(*above, cost);
        *left = real_min(*left, cost);
        return;
    }
    const Real cell = next_cell(recurrence, cost, *diagonal, *above, *left);
    *diagonal = *left;
    *above = *left = cell;
}
