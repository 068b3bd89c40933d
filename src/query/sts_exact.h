// The float64 similarity of two points, from one source for every back end.
//
// It uses only + - * / and square roots, which IEEE 754 defines to the bit, in a fixed order; the build
// forbids fusing them. So the CPU and the GPU agree exactly.
//
// The including file first defines `Real` (double, or a vector of them), real_sqrt, real_max, and
// REAL_FUNCTION for the qualifiers.
#pragma once

#include "query/sts.h"

typedef struct RealPoint {
    Real x, y, z;
} RealPoint;

REAL_FUNCTION Real exact_square(Real x, Real y, Real z) {
    return x * x + y * y + z * z;
}

REAL_FUNCTION Real exact_chord_squared(RealPoint a, Vector3 b) {
    return exact_square(a.x - b.x, a.y - b.y, a.z - b.z);
}

// alpha * max(0, 1 - distance / max_dist), given half the angle between the points.
REAL_FUNCTION Real exact_spatial_share(const StsExact *model, Real sine_squared, Real cosine_squared) {
    const Real zero = {0};
    Real sine = real_sqrt(sine_squared);
    if (model->halvings > 0) {
        // Lengthening a right triangle's base by its hypotenuse halves the angle.
        Real base = real_sqrt(real_max(cosine_squared, zero));
        Real hypotenuse = zero + 1.0;
        for (int i = 0; i < model->halvings; i++) {
            base = base + hypotenuse;
            hypotenuse = real_sqrt(sine_squared + base * base);
        }
        sine = sine / hypotenuse;
    }
    // The arcsine, to 1e-16 for sines up to 1/16. Larger ones are past max_dist, and come out past it.
    const Real s2 = sine * sine;
    const Real series =
        1.0 + s2 * (1.0 / 6 + s2 * (3.0 / 40 + s2 * (5.0 / 112 + s2 * (35.0 / 1152 + s2 * (63.0 / 2816)))));
    const Real angle = sine * series * (double)(2 << model->halvings);
    return model->alpha * real_max(1.0 - angle * model->loss_per_radian, zero);
}

// The similarity by place alone, for a model that is not `pair_by_pair`.
REAL_FUNCTION Real exact_closeness(const StsExact *model, Real chord_squared) {
    return exact_spatial_share(model, chord_squared * 0.25, 1.0 - chord_squared * 0.25);
}

// `dot` must have been summed from 0 in ascending order of words.
REAL_FUNCTION Real exact_similarity(const StsExact *model, RealPoint a, Vector3 b, Real dot) {
    const Real cosine_squared = exact_square(a.x + b.x, a.y + b.y, a.z + b.z) * 0.25;
    return exact_spatial_share(model, exact_chord_squared(a, b) * 0.25, cosine_squared) +
           model->text_weight * dot;
}
