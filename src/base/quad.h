// Four floats in one register, with the instructions that every x86-64 and every Arm CPU has.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// They may be read from and written to plain arrays of any alignment.
typedef float Quad __attribute__((vector_size(16), aligned(1), may_alias));
typedef int32_t IntQuad __attribute__((vector_size(16), aligned(1), may_alias));

static inline Quad quad_of(float value) {
    return value - (Quad){0};
}

#ifdef __SSE2__
#define quad_min _mm_min_ps
#define quad_max _mm_max_ps
#define quad_sqrt _mm_sqrt_ps
#else
static inline Quad quad_min(Quad a, Quad b) {
    return (Quad)(((a < b) & (IntQuad)a) | (~(a < b) & (IntQuad)b));
}

static inline Quad quad_max(Quad a, Quad b) {
    return (Quad)(((a > b) & (IntQuad)a) | (~(a > b) & (IntQuad)b));
}

static inline Quad quad_sqrt(Quad a) {
    return (Quad){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}
#endif

static inline Quad quad_of_bytes(const uint8_t *bytes) {
#ifdef __SSE2__
    const __m128i zero = _mm_setzero_si128();
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_loadu_si32(bytes), zero), zero));
#else
    return (Quad){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

static inline float quad_least(Quad a) {
    a = quad_min(a, (Quad){a[2], a[3], a[0], a[1]});
    return quad_min(a, (Quad){a[1], a[0], a[3], a[2]})[0];
}

static inline float quad_largest(Quad a) {
    a = quad_max(a, (Quad){a[2], a[3], a[0], a[1]});
    return quad_max(a, (Quad){a[1], a[0], a[3], a[2]})[0];
}

static inline float quad_sum(Quad a) {
    a += (Quad){a[2], a[3], a[0], a[1]};
    return a[0] + a[1];
}
