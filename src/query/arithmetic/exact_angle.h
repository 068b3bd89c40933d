// Angles in float64, from one source for every back end.
//
// It uses only + - * / and square roots, which IEEE 754 defines to the bit, in a fixed order; the build
// forbids fusing them. So the CPU and the GPU agree exactly.
//
// The including file first defines `Real` (double, or a vector of them), real_sqrt, real_max, and
// REAL_FUNCTION for the qualifiers.
#pragma once

enum { HALVINGS_FOR_ANY_ANGLE = 5 };

typedef struct RealPoint {
    Real x, y, z;
} RealPoint;

REAL_FUNCTION Real exact_square(Real x, Real y, Real z) {
    return x * x + y * y + z * z;
}

// Given the sine and cosine of its half. It is good to 1e-16 if `halvings` bring that half down to 1/16, and
// otherwise still comes out larger than those for which they do.
REAL_FUNCTION Real exact_angle(Real sine_squared, Real cosine_squared, int halvings) {
    const Real zero = {0};
    Real sine = real_sqrt(sine_squared);
    if (halvings > 0) {
        // Lengthening a right triangle's base by its hypotenuse halves the angle.
        Real base = real_sqrt(real_max(cosine_squared, zero));
        Real hypotenuse = zero + 1.0;
        for (int i = 0; i < halvings; i++) {
            base = base + hypotenuse;
            hypotenuse = real_sqrt(sine_squared + base * base);
        }
        sine = sine / hypotenuse;
    }
    const Real s2 = sine * sine;
    const Real series =
        1.0 + s2 * (1.0 / 6 + s2 * (3.0 / 40 + s2 * (5.0 / 112 + s2 * (35.0 / 1152 + s2 * (63.0 / 2816)))));
    return sine * series * (double)(2 << halvings);
}
