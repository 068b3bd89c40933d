// The float64 cost of two points, under the rules of query/arithmetic/exact_angle.h.
//
// Besides what that and query/arithmetic/distance_cell.h need, the including file first defines real_exceeds,
// which gives 1 or 0; real_any_exceeds(values, limit); and real_choose(1 or 0, if 1, if 0).
#pragma once

#include "query/arithmetic/distance_cell.h"
#include "query/arithmetic/exact_angle.h"

// Of unit vectors. Far points take a slower way, but a cost never depends on the others in its vector. A
// point that a kernel puts far off the sphere, to match nothing, has a cost above any real one.
REAL_FUNCTION Real point_cost(const DistanceModel *model, Recurrence recurrence, RealPoint a, RealPoint b) {
    const Real zero = {0};
    const Real square = exact_square(a.x - b.x, a.y - b.y, a.z - b.z);
    const double near = cost_kind(recurrence) == COST_ANGLE ? 1.0 / 256 : 2;
    Real cost = square;
    if (cost_kind(recurrence) == COST_ANGLE) // the series for an arc, to 3e-14 while the points are near
        cost = real_sqrt(square) * (1.0 + square * (1.0 / 24 + square * (3.0 / 640 + square * (5.0 / 7168))));
    if (real_any_exceeds(square, near)) {
        const Real together = exact_square(a.x + b.x, a.y + b.y, a.z + b.z);
        // Squared chords hardly differ near the antipode. So past a right angle, remoteness goes on as the
        // inverse square of the cosine of half the angle, which is 2 there as well.
        Real far = 4.0 / (together + 1e-40);
        if (cost_kind(recurrence) == COST_ANGLE)
            far = exact_angle(square * 0.25, together * 0.25, HALVINGS_FOR_ANY_ANGLE);
        cost = real_choose(real_exceeds(square, zero + near) - real_exceeds(square, zero + 5.0), far, cost);
    }
    if (counts_matches(recurrence))
        return real_exceeds(cost, zero + model->eps_remoteness);
    return cost;
}
