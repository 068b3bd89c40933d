// Vectors as wide as the instruction set that the including file is compiled for.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/shared.h"

#if defined(__AVX512BW__)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define NATIVE(operation) _mm512_##operation
#define NativeIntegers __m512i
#elif defined(__AVX2__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define NATIVE(operation) _mm256_##operation
#define NativeIntegers __m256i
#else
#define VECTOR_BYTES 16
#endif

enum { FLOATS = VECTOR_BYTES / 4, DOUBLES = VECTOR_BYTES / 8 };

// They may be read from and written to plain arrays of any alignment.
#define VECTOR_OF(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef float Floats VECTOR_OF(VECTOR_BYTES);
typedef int32_t Ints VECTOR_OF(VECTOR_BYTES);
typedef double Doubles VECTOR_OF(VECTOR_BYTES);
typedef int64_t Longs VECTOR_OF(VECTOR_BYTES);
typedef uint16_t Shorts VECTOR_OF(VECTOR_BYTES);
typedef uint8_t Octets VECTOR_OF(VECTOR_BYTES);

// Goes through the lanes of plain arrays, which compilers turn into one instruction of SSE2 or NEON. If GCC
// unrolled the loop first, it would often take the lanes one by one, which is over ten times as slow. Under a
// sanitizer nothing is vectorised, and unrolling keeps the arrays out of the checked memory.
#if defined(__clang__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FOR_EACH_LANE(count) for (size_t i = 0; i < (count); i++)
#else
#define FOR_EACH_LANE(count) _Pragma("GCC unroll 1") for (size_t i = 0; i < (count); i++)
#endif

// Defines name(a, b), by an intrinsic or else by the value of each lane.
#ifdef NATIVE
#define LANEWISE(Type, name, Native, intrinsic, lane_value)                                                  \
    static inline Type name(Type a, Type b) {                                                                \
        return (Type)NATIVE(intrinsic)((Native)a, (Native)b);                                                \
    }
#else
#define LANEWISE(Type, name, Native, intrinsic, lane_value)                                                  \
    static inline Type name(Type first, Type second) {                                                       \
        enum { LANES = sizeof first / sizeof first[0] };                                                     \
        __typeof__(first[0]) a[LANES], b[LANES], lanes[LANES];                                               \
        *(Type *)a = first;                                                                                  \
        *(Type *)b = second;                                                                                 \
        FOR_EACH_LANE (LANES)                                                                                \
            lanes[i] = (lane_value);                                                                         \
        return *(Type *)lanes;                                                                               \
    }
#endif

LANEWISE(Floats, floats_min, Floats, min_ps, a[i] < b[i] ? a[i] : b[i])
LANEWISE(Floats, floats_max, Floats, max_ps, a[i] > b[i] ? a[i] : b[i])
LANEWISE(Doubles, doubles_min, Doubles, min_pd, a[i] < b[i] ? a[i] : b[i])
LANEWISE(Doubles, doubles_max, Doubles, max_pd, a[i] > b[i] ? a[i] : b[i])
LANEWISE(Ints, ints_max, NativeIntegers, max_epi32, a[i] > b[i] ? a[i] : b[i])
LANEWISE(Shorts, shorts_max, NativeIntegers, max_epu16, a[i] > b[i] ? a[i] : b[i])
LANEWISE(Octets, octets_max, NativeIntegers, max_epu8, a[i] > b[i] ? a[i] : b[i])

static inline Floats floats_of(float value) {
    return value - (Floats){0};
}

static inline Doubles doubles_of(double value) {
    return value - (Doubles){0};
}

// a * b + c, fused or not.
static inline Floats floats_multiply_add(Floats a, Floats b, Floats c) {
#ifdef NATIVE
    return NATIVE(fmadd_ps)(a, b, c);
#else
    return a * b + c;
#endif
}

static inline Floats floats_sqrt(Floats values) {
#ifdef NATIVE
    return NATIVE(sqrt_ps)(values);
#else
    float lanes[FLOATS];
    *(Floats *)lanes = values;
    FOR_EACH_LANE (FLOATS)
        lanes[i] = sqrtf(lanes[i]);
    return *(Floats *)lanes;
#endif
}

// For values above 0. It is wrong by less than 2^-11 of itself.
static inline Floats floats_rough_inverse_sqrt(Floats values) {
#if VECTOR_BYTES == 64
    return _mm512_rsqrt14_ps(values);
#elif VECTOR_BYTES == 32
    return _mm256_rsqrt_ps(values);
#else
    return 1 / floats_sqrt(values);
#endif
}

static inline Doubles doubles_sqrt(Doubles values) {
#ifdef NATIVE
    return NATIVE(sqrt_pd)(values);
#else
    double lanes[DOUBLES];
    *(Doubles *)lanes = values;
    FOR_EACH_LANE (DOUBLES)
        lanes[i] = sqrt(lanes[i]);
    return *(Doubles *)lanes;
#endif
}

// Both give 1 or 0 in each lane.
static inline Floats floats_exceed(Floats values, Floats limits) {
    return (Floats)((values > limits) & (Ints)floats_of(1));
}

static inline Doubles doubles_exceed(Doubles values, Doubles limits) {
    return (Doubles)((Longs)(values > limits) & (Longs)(1.0 - (Doubles){0}));
}

static inline Doubles doubles_choose(Doubles choices, Doubles if_1, Doubles if_0) {
    const Longs chosen = (Longs)(choices > 0);
    return (Doubles)((chosen & (Longs)if_1) | (~chosen & (Longs)if_0));
}

// Has a bit for each such lane.
static inline uint64_t lanes_exceeding(Doubles values, Doubles limits) {
#if VECTOR_BYTES == 64
    return _mm512_cmp_pd_mask(values, limits, _CMP_GT_OQ);
#elif VECTOR_BYTES == 32
    return (uint64_t)_mm256_movemask_pd((__m256d)(values > limits));
#else
    return (uint64_t)(values[0] > limits[0]) | (uint64_t)(values[1] > limits[1]) << 1;
#endif
}

static inline bool any_double_exceeds(Doubles values, double limit) {
    return lanes_exceeding(values, doubles_of(limit)) != 0;
}

static inline bool any_float_below(Floats values, float limit) {
#if VECTOR_BYTES == 64
    return _mm512_cmp_ps_mask(values, floats_of(limit), _CMP_LT_OQ) != 0;
#elif VECTOR_BYTES == 32
    return _mm256_movemask_ps((__m256)(values < limit)) != 0;
#else
    const Longs are_below = (Longs)(values < limit);
    return (are_below[0] | are_below[1]) != 0;
#endif
}

// In both, each lane takes the next one's value, and the last takes `last`.
static inline Floats floats_shift_in(Floats values, float last) {
#if VECTOR_BYTES == 64
    return (Floats)_mm512_alignr_epi32((__m512i)floats_of(last), (__m512i)values, 1);
#elif VECTOR_BYTES == 32
    return _mm256_blend_ps(_mm256_permutevar8x32_ps(values, _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 7)),
                           floats_of(last), 0x80);
#else
    return (Floats){values[1], values[2], values[3], last};
#endif
}

static inline Doubles doubles_shift_in(Doubles values, double last) {
#if VECTOR_BYTES == 64
    return (Doubles)_mm512_alignr_epi64((__m512i)_mm512_set1_pd(last), (__m512i)values, 1);
#elif VECTOR_BYTES == 32
    return _mm256_blend_pd(_mm256_permute4x64_pd(values, 0xF9), _mm256_set1_pd(last), 0x8);
#else
    return (Doubles){values[1], last};
#endif
}

static inline int32_t largest_int(Ints values) {
#if VECTOR_BYTES == 64
    return _mm512_reduce_max_epi32((__m512i)values);
#elif VECTOR_BYTES == 32
    values = ints_max(values, (Ints)_mm256_permute4x64_epi64((__m256i)values, 0x4E));
    values = ints_max(values, (Ints)_mm256_shuffle_epi32((__m256i)values, 0x4E));
    return values[0] > values[1] ? values[0] : values[1];
#else
    values = ints_max(values, (Ints){values[2], values[3]});
    return values[0] > values[1] ? values[0] : values[1];
#endif
}
