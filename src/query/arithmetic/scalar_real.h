// `Real` as one double, for the arithmetic that is written once for every back end.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/shared.h"

typedef double Real;
#define REAL_FUNCTION SHARED_INLINE
#define real_sqrt sqrt

REAL_FUNCTION Real real_min(Real a, Real b) {
    return a < b ? a : b;
}

REAL_FUNCTION Real real_max(Real a, Real b) {
    return a > b ? a : b;
}

REAL_FUNCTION bool real_any_exceeds(Real value, double limit) {
    return value > limit;
}

REAL_FUNCTION Real real_exceeds(Real value, Real limit) {
    return value > limit ? 1 : 0;
}

REAL_FUNCTION Real real_choose(Real choice, Real if_1, Real if_0) {
    return choice > 0 ? if_1 : if_0;
}
