// A float for each box of a summary, in one register or in two.
#pragma once

#include "base/quad.h"
#include "base/summary.h"
#include "cpu/vector.h"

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
