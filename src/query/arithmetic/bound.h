// Bounds, grades and keys: what a search knows about a pair before it has the exact score.
//
// A bound is a uint32_t that says how good the pair's score can be at best. Larger is better for every
// measure. For sts it is the score in fixed point, so a bound of 1.5 * 2^30 means "at most 1.5".
//
// A grade is a bound rounded up to whole millionths, so that bound has the grade 1500000. For sts a grade
// compares directly with a printed score. A distance is first given a grade, in query/arithmetic/distance.h,
// and its bound is made from that grade. The grade 0 is the worst score that there is, so a pair with that
// grade needs no refining.
//
// A key is a grade and a track number in one integer. Of two keys the larger has the higher grade or, at
// equal grades, the earlier id. That is the order of the results, so one comparison of keys also decides a
// tie.
#pragma once

#include <stdint.h>

#include "base/shared.h"

enum { BOUND_FRACTION_BITS = 30, TOP_GRADE = 2000000 };

// Where many halves of bounds on sts are kept, each is rounded up to 16 bits.
enum { SHORT_HALF_SHIFT = BOUND_FRACTION_BITS - 15 };

SHARED_INLINE uint16_t short_half(uint32_t summand) {
    return (uint16_t)((summand + (1U << SHORT_HALF_SHIFT) - 1) >> SHORT_HALF_SHIFT);
}

SHARED_INLINE uint32_t long_half(uint16_t shortened) {
    return (uint32_t)shortened << SHORT_HALF_SHIFT;
}

// No key is 0, so a floor of 0 lets every key through.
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

// No bound below this one has a key above `floor`. That rules out most pairs without making their keys.
SHARED_INLINE uint32_t least_bound_above(RankKey floor) {
    return key_grade(floor) == 0 ? 0 : bound_of_grade(key_grade(floor) - 1);
}
