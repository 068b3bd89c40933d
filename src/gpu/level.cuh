// The float32 bound on a similarity, as query/arithmetic/sts.h sets it out.
#pragma once

#include "gpu/cuda_support.cuh"
#include "query/arithmetic/sts.h"

template <typename A, typename B> __device__ float chord_squared(A a, B b) {
    const float dx = a.x - b.x;
    const float dy = a.y - b.y;
    const float dz = a.z - b.z;
    return fmaf(dx, dx, fmaf(dy, dy, dz * dz));
}

__device__ inline float chord_of(float square) {
    float chord = 0; // NOLINT(misc-const-correctness): the asm writes it
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(chord) : "f"(square));
    return chord;
}

// A level before it is capped and rounded, which keep order.
__device__ inline float raw_level(const StsBound &bound, float square, float dot) {
    const float series = fmaf(square, fmaf(square, bound.arc5, bound.arc3), bound.arc1);
    return fmaf(__saturatef(fmaf(-chord_of(square), series, bound.top)), bound.space, dot * bound.text);
}

__device__ inline uint32_t rounded_level(const StsBound &bound, float raw) {
    // Adding 2^23, rounding up, leaves the ceiling in the low bits, at a quarter of a conversion's cost.
    return __float_as_uint(__fadd_ru(fminf(raw, bound.one), 0x1p23F)) & 0xFFFF;
}

__device__ inline uint32_t level_of(const StsBound &bound, float square, float dot) {
    return rounded_level(bound, raw_level(bound, square, dot));
}
