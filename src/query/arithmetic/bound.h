// What a device knows of a pair before its exact score: a bound on how good that can be, in 32 bits, where
// larger is better for every measure.
//
// Rounded up to millionths, a bound is a grade. For sts that is a printed score; query/arithmetic/distance.h
// says what it is for the others. A grade of 0 is the worst score that there is, and so is exact.
#pragma once

#include <stdint.h>

#include "base/shared.h"

enum { BOUND_FRACTION_BITS = 30, TOP_GRADE = 2000000 };

// Orders pairs by grade, then by id. Larger is better, and none is 0.
typedef uint64_t RankKey;

SHARED_INLINE RankKey rank_key(uint32_t grade, uint32_t trajectory) {
    return (RankKey)grade << 32 | ~trajectory;
}

SHARED_INLINE uint32_t key_grade(RankKey key) {
    return (uint32_t)(key >> 32);
}

SHARED_INLINE uint32_t key_trajectory(RankKey key) {
    return ~(uint32_t)key;
}

SHARED_INLINE uint32_t bound_of_grade(uint32_t grade) {
    return (uint32_t)(((uint64_t)grade << BOUND_FRACTION_BITS) / 1000000);
}

SHARED_INLINE RankKey bound_key(uint32_t bound, uint32_t trajectory) {
    const uint64_t grade =
        ((uint64_t)bound * 1000000 + (1 << BOUND_FRACTION_BITS) - 1) >> BOUND_FRACTION_BITS;
    return rank_key(grade < TOP_GRADE ? (uint32_t)grade : (uint32_t)TOP_GRADE, trajectory);
}

// A quick test for most keys: no lower bound than this has a key above `floor`.
SHARED_INLINE uint32_t least_bound_above(RankKey floor) {
    return key_grade(floor) == 0 ? 0 : bound_of_grade(key_grade(floor) - 1);
}
