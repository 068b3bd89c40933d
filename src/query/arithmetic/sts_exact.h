// The float64 similarity of two points, under the rules of query/arithmetic/exact_angle.h.
#pragma once

#include "query/arithmetic/exact_angle.h"
#include "query/arithmetic/sts.h"

REAL_FUNCTION Real exact_chord_squared(RealPoint a, Vector3 b) {
    return exact_square(a.x - b.x, a.y - b.y, a.z - b.z);
}

// alpha * max(0, 1 - distance / max_dist), given half the angle between the points.
REAL_FUNCTION Real exact_spatial_share(const StsExact *model, Real sine_squared, Real cosine_squared) {
    const Real zero = {0};
    // An angle too large for the halvings is past max_dist, and comes out past it.
    const Real angle = exact_angle(sine_squared, cosine_squared, model->halvings);
    return model->alpha * real_max(1.0 - angle * model->loss_per_radian, zero);
}

// The similarity by place alone, for REFINE_BY_CHORDS.
REAL_FUNCTION Real exact_closeness(const StsExact *model, Real chord_squared) {
    return exact_spatial_share(model, chord_squared * 0.25, 1.0 - chord_squared * 0.25);
}

// `dot` must have been summed from 0 in ascending order of words.
REAL_FUNCTION Real exact_similarity(const StsExact *model, RealPoint a, Vector3 b, Real dot) {
    const Real cosine_squared = exact_square(a.x + b.x, a.y + b.y, a.z + b.z) * 0.25;
    return exact_spatial_share(model, exact_chord_squared(a, b) * 0.25, cosine_squared) +
           model->text_weight * dot;
}
