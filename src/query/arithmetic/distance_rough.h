// The float32 cost of two points, which is never above the true one but by rounding.
//
// Besides what query/arithmetic/distance_cell.h needs, the including file first defines real_sqrt,
// real_multiply_add, real_of, and real_exceeds, which gives 1 or 0.
#pragma once

#include "query/arithmetic/distance_cell.h"

typedef struct RealPoint {
    Real x, y, z;
} RealPoint;

// Of their offsets from a block's centre.
REAL_FUNCTION Real point_cost(const DistanceModel *model, Recurrence recurrence, RealPoint a, RealPoint b) {
    const Real dx = a.x - b.x;
    const Real dy = a.y - b.y;
    const Real dz = a.z - b.z;
    const Real square = real_multiply_add(dx, dx, real_multiply_add(dy, dy, dz * dz));
    if (counts_matches(recurrence))
        return real_exceeds(square, real_of(model->eps_chord * model->eps_chord));
    if (takes_the_worst(recurrence))
        return square;
    return real_sqrt(square) * real_multiply_add(square, real_of(1.0F / 24), real_of(1));
}
