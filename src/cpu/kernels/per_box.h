// A float for each box of a summary, in one register or in two.
#pragma once

#include "base/quad.h"
#include "cpu/vector.h"
#include "query/index/ranges.h"

_Static_assert(MOST_BOXES == 8, "a PerBox has eight lanes");

#ifdef NATIVE

typedef __m256 PerBox;
#define each_of _mm256_set1_ps
#define each_minus _mm256_sub_ps
#define each_times _mm256_mul_ps
#define each_times_plus _mm256_fmadd_ps
#define each_min _mm256_min_ps
#define each_max _mm256_max_ps
#define each_sqrt _mm256_sqrt_ps

static inline PerBox each_of_bytes(const uint8_t *bytes) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes)));
}

static inline PerBox each_of_quads(Quad front, Quad back) {
    return _mm256_set_m128(back, front);
}

static inline Quad front_of(PerBox values) {
    return _mm256_castps256_ps128(values);
}

static inline Quad back_of(PerBox values) {
    return _mm256_extractf128_ps(values, 1);
}

#else

typedef struct PerBox {
    Quad front, back;
} PerBox;

static inline PerBox each_of_quads(Quad front, Quad back) {
    return (PerBox){front, back};
}

static inline Quad front_of(PerBox values) {
    return values.front;
}

static inline Quad back_of(PerBox values) {
    return values.back;
}

static inline PerBox each_of(float value) {
    return (PerBox){quad_of(value), quad_of(value)};
}

static inline PerBox each_of_bytes(const uint8_t *bytes) {
    return (PerBox){quad_of_bytes(bytes), quad_of_bytes(bytes + 4)};
}

static inline PerBox each_minus(PerBox a, PerBox b) {
    return (PerBox){a.front - b.front, a.back - b.back};
}

static inline PerBox each_times(PerBox a, PerBox b) {
    return (PerBox){a.front * b.front, a.back * b.back};
}

static inline PerBox each_times_plus(PerBox a, PerBox b, PerBox c) {
    return (PerBox){a.front * b.front + c.front, a.back * b.back + c.back};
}

static inline PerBox each_min(PerBox a, PerBox b) {
    return (PerBox){quad_min(a.front, b.front), quad_min(a.back, b.back)};
}

static inline PerBox each_max(PerBox a, PerBox b) {
    return (PerBox){quad_max(a.front, b.front), quad_max(a.back, b.back)};
}

static inline PerBox each_sqrt(PerBox a) {
    return (PerBox){quad_sqrt(a.front), quad_sqrt(a.back)};
}

#endif

static inline float box_value(const PerBox *values, size_t box) {
    float value = 0;
    memcpy(&value, (const char *)values + box * sizeof value, sizeof value);
    return value;
}

static inline float least_of(PerBox values) {
    return quad_least(quad_min(front_of(values), back_of(values)));
}

static inline float largest_of(PerBox values) {
    return quad_largest(quad_max(front_of(values), back_of(values)));
}

static inline float sum_of(PerBox values) {
    return quad_sum(front_of(values) + back_of(values));
}

static inline PerBox each_at(const float *values) {
    return each_of_quads(*(const Quad *)values, *(const Quad *)(values + 4));
}

// The value where the key is at most the limit, and otherwise 0.
static inline PerBox each_if_at_most(PerBox keys, float limit, PerBox values) {
    return each_of_quads((Quad)((front_of(keys) <= limit) & (IntQuad)front_of(values)),
                         (Quad)((back_of(keys) <= limit) & (IntQuad)back_of(values)));
}

static inline IntQuad divide_small(IntQuad values, int32_t divisor) {
    return __builtin_convertvector(__builtin_convertvector(values, Quad) / (float)divisor, IntQuad);
}

// The differences of box_start. Short tracks, which alone have fewer than eight boxes, can divide in floats.
static inline PerBox points_in_boxes(uint32_t points) {
    const int32_t count = (int32_t)boxes_for(points);
    Quad shares[2];
    for (int half = 0; half < 2; half++) {
        const IntQuad box = (IntQuad){0, 1, 2, 3} + 4 * half;
        const IntQuad start = box * (int32_t)points;
        const IntQuad end = start + (int32_t)points;
        const IntQuad share = count == MOST_BOXES
                                  ? (end >> 3) - (start >> 3)
                                  : (divide_small(end, count) - divide_small(start, count)) & (box < count);
        shares[half] = __builtin_convertvector(share, Quad);
    }
    return each_of_quads(shares[0], shares[1]);
}

// For each number of an outline, the square of how far it lies outside its range, less the slack.
static inline void square_outline_gaps(const float *outline, const Ranges *ranges, float slack,
                                       float *squares) {
    for (size_t i = 0; i < OUTLINE_SIZE; i += 4) {
        const Quad own = *(const Quad *)(outline + i);
        const Quad apart =
            quad_max(*(const Quad *)(ranges->least + i) - own, own - *(const Quad *)(ranges->most + i));
        const Quad gaps = quad_max(apart - slack, quad_of(0));
        *(Quad *)(squares + i) = gaps * gaps;
    }
}
