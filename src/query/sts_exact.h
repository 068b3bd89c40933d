// The float64 similarity of two points, from one source for every back end.
//
// It uses only + - * / and square roots, which IEEE 754 defines to the bit, in a fixed order; the build
// forbids fusing them. So the CPU and the GPU agree exactly.
//
// The including file first defines `Real` (double, or a vector of them), real_sqrt, real_max, and
// REAL_FUNCTION for the qualifiers.
#pragma once

#include "query/sts.h"

REAL_FUNCTION Real exact_chord_squared(Real dx, Real dy, Real dz) {
    return dx * dx + dy * dy + dz * dz;
}

// The spatial share: alpha * max(0, 1 - distance / max_dist).
REAL_FUNCTION Real exact_closeness(const StsExact *model, Real chord_squared) {
    const Real zero = {0};
    const Real sine_squared = chord_squared * 0.25; // of half the angle
    Real sine = real_sqrt(sine_squared);
    if (model->halvings > 0) {
        // Lengthening a right triangle's base by its hypotenuse halves the angle.
        Real base = real_sqrt(real_max(1.0 - sine_squared, zero));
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

// `dot` must have been summed from 0 in ascending order of words.
REAL_FUNCTION Real exact_similarity(const StsExact *model, Real chord_squared, Real dot) {
    return exact_closeness(model, chord_squared) + model->text_weight * dot;
}
