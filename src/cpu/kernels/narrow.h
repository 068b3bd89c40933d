// Vector operations on levels of 8 and 16 bits.
#pragma once

#include "base/array.h"
#include "cpu/vector.h"

typedef uint32_t Unsigned VECTOR_OF(VECTOR_BYTES);
typedef int16_t Signed VECTOR_OF(VECTOR_BYTES);
typedef uint16_t HalfShorts VECTOR_OF(VECTOR_BYTES / 2);
typedef uint64_t Bundles VECTOR_OF(VECTOR_BYTES); // each lane is eight coarse levels

// The upper half of each product, which is rounded down.
LANEWISE(Signed, signed_multiply_high, NativeIntegers, mulhi_epi16, (int16_t)((a[i] * b[i]) >> 16))
// Each lane of `a` must be at least 0, and each lane of `b` at most 0. The result is at most INT16_MAX.
LANEWISE(Signed, signed_subtract_capped, NativeIntegers, subs_epi16,
         (int16_t)(MIN(a[i], (int16_t)(INT16_MAX + b[i])) - b[i]))

// Stores each lane in 16 bits, with INT16_MAX for anything higher. No lane may be negative.
static inline void store_shorts(int16_t *to, Ints values) {
#if VECTOR_BYTES == 64
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtsepi32_epi16((__m512i)values));
#elif VECTOR_BYTES == 32
    _mm_storeu_si128((__m128i *)to, _mm_packs_epi32(_mm256_castsi256_si128((__m256i)values),
                                                    _mm256_extracti128_si256((__m256i)values, 1)));
#else
    int32_t lanes[FLOATS];
    *(Ints *)lanes = values;
    FOR_EACH_LANE (FLOATS)
        to[i] = (int16_t)MIN(lanes[i], INT16_MAX);
#endif
}

// The lanes of two vectors as bytes, with 255 for anything higher. No lane may be negative.
static inline Octets pack_shorts(Signed first, Signed second) {
#ifdef NATIVE
    const NativeIntegers mixed = NATIVE(packus_epi16)((NativeIntegers)first, (NativeIntegers)second);
#if VECTOR_BYTES == 64
    return (Octets)_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), mixed);
#else
    return (Octets)_mm256_permute4x64_epi64(mixed, 0xD8);
#endif
#else
    int16_t lanes[VECTOR_BYTES];
    uint8_t octets[VECTOR_BYTES];
    ((Signed *)lanes)[0] = first;
    ((Signed *)lanes)[1] = second;
    FOR_EACH_LANE (VECTOR_BYTES)
        octets[i] = (uint8_t)MIN(lanes[i], UINT8_MAX);
    return *(Octets *)octets;
#endif
}

// The lanes of four vectors as bytes, with 255 for anything higher. No lane may be negative.
static inline Octets pack_octets(const Ints *values) {
#ifdef NATIVE
    const NativeIntegers mixed =
        NATIVE(packus_epi16)(NATIVE(packs_epi32)((NativeIntegers)values[0], (NativeIntegers)values[1]),
                             NATIVE(packs_epi32)((NativeIntegers)values[2], (NativeIntegers)values[3]));
#if VECTOR_BYTES == 64
    return (Octets)_mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), mixed);
#else
    return (Octets)_mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#endif
#else
    int32_t lanes[VECTOR_BYTES];
    uint8_t octets[VECTOR_BYTES];
    UNROLLED
    for (size_t v = 0; v < 4; v++)
        ((Ints *)lanes)[v] = values[v];
    FOR_EACH_LANE (VECTOR_BYTES)
        octets[i] = (uint8_t)(lanes[i] < UINT8_MAX ? lanes[i] : UINT8_MAX);
    return *(Octets *)octets;
#endif
}

// Copies whole aligned vectors past the caches, which are then left to other data. Other threads may read the
// copy only after finish_streaming.
static inline void stream_octets(uint8_t *to, const uint8_t *from, size_t count) {
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
#if VECTOR_BYTES == 64
        _mm512_stream_si512((__m512i *)(to + i), *(const __m512i *)(from + i));
#elif VECTOR_BYTES == 32
        _mm256_stream_si256((__m256i *)(to + i), *(const __m256i *)(from + i));
#else
        *(Octets *)(to + i) = *(const Octets *)(from + i);
#endif
    }
}

static inline void finish_streaming(void) {
#ifdef NATIVE
    _mm_sfence();
#endif
}

// The largest of each eight levels in eight vectors.
static inline Octets bundle_maxima(const Octets *levels) {
#ifdef NATIVE
    // A lane of 32 bits has four levels of a bundle, then a lane of 16 bits has two, and then a byte has one.
    Octets fours[4], twos[2];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const Floats first = (Floats)levels[2 * i];
        const Floats second = (Floats)levels[2 * i + 1];
        fours[i] = octets_max((Octets)NATIVE(shuffle_ps)(first, second, 0x88),
                              (Octets)NATIVE(shuffle_ps)(first, second, 0xDD));
        fours[i] = (Octets)((Unsigned)octets_max(fours[i], (Octets)((Unsigned)fours[i] << 16)) >> 16);
    }
    UNROLLED
    for (size_t i = 0; i < 2; i++) {
        twos[i] =
            (Octets)NATIVE(packus_epi32)((NativeIntegers)fours[2 * i], (NativeIntegers)fours[2 * i + 1]);
        twos[i] = (Octets)((Shorts)octets_max(twos[i], (Octets)((Shorts)twos[i] << 8)) >> 8);
    }
    // These instructions work within pieces of 16 bytes, so each piece has two bundles of each vector.
    const NativeIntegers mixed = NATIVE(packus_epi16)((NativeIntegers)twos[0], (NativeIntegers)twos[1]);
#if VECTOR_BYTES == 64
    return (Octets)_mm512_permutexvar_epi16((__m512i)(Shorts){0,  8,  16, 24, 1,  9,  17, 25, 2,  10, 18,
                                                              26, 3,  11, 19, 27, 4,  12, 20, 28, 5,  13,
                                                              21, 29, 6,  14, 22, 30, 7,  15, 23, 31},
                                            mixed);
#else
    const __m256i halves = _mm256_permute4x64_epi64(mixed, 0xD8);
    return (Octets)_mm256_unpacklo_epi16(halves, _mm256_srli_si256(halves, 8));
#endif
#else
    uint8_t maxima[VECTOR_BYTES];
    for (size_t v = 0; v < 8; v++) {
        Octets best = levels[v];
        for (unsigned shift = 32; shift >= 8; shift /= 2)
            best = octets_max(best, (Octets)((Bundles)best >> shift));
        maxima[2 * v] = best[0];
        maxima[2 * v + 1] = best[8];
    }
    return *(Octets *)maxima;
#endif
}

// Fills a vector with the first of these rows of a table, side by side, or with the start of one wide row.
// Gather instructions are slow on many processors.
SPECIALISED Octets load_rows(const uint8_t *table, const uint32_t *rows, size_t width) {
    if (width >= VECTOR_BYTES)
        return *(const Octets *)(table + rows[0] * width);
#if VECTOR_BYTES == 64
    __m512i all = {0};
    UNROLLED
    for (size_t i = 0; i < VECTOR_BYTES / width; i++) {
        const void *row = table + rows[i] * width;
        const __mmask8 lanes = (__mmask8)(i == 0 ? 0xFF : ((1U << width / 8) - 1) << (i * width / 8));
        all = width == 8    ? _mm512_mask_broadcastq_epi64(all, lanes, _mm_loadl_epi64(row))
              : width == 16 ? _mm512_mask_broadcast_i32x4(all, (__mmask16)(i == 0 ? 0xFFFF : 0xFU << 4 * i),
                                                          _mm_loadu_si128(row))
                            : _mm512_mask_broadcast_i64x4(all, lanes, _mm256_loadu_si256(row));
    }
    return (Octets)all;
#elif VECTOR_BYTES == 32
    if (width == 16)
        return (Octets)_mm256_loadu2_m128i((const void *)(table + rows[1] * width),
                                           (const void *)(table + rows[0] * width));
    __m256d four[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        four[i] = (__m256d)_mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)(table + rows[i] * width)));
    return (Octets)_mm256_blend_pd(_mm256_blend_pd(four[0], four[1], 0x2),
                                   _mm256_blend_pd(four[2], four[3], 0x8), 0xC);
#else
    uint64_t two[2];
    memcpy(&two[0], table + rows[0] * width, width);
    memcpy(&two[1], table + rows[1] * width, width);
    return (Octets)(Bundles){two[0], two[1]};
#endif
}

// Cuts two vectors into pieces of so many bytes, from 4 up, and keeps the even or the odd pieces.
SPECIALISED Octets every_other_piece(const Octets *two, size_t bytes, size_t parity) {
    const size_t lanes = bytes / 4;
    Ints sources = {0};
    UNROLLED
    for (size_t i = 0; i < FLOATS; i++)
        sources[i] = (int32_t)((i / lanes * 2 + parity) * lanes + i % lanes);
#ifdef __clang__
    UNROLLED
    for (size_t i = 0; i < FLOATS; i++)
        sources[i] = ((Ints)two[sources[i] / FLOATS])[sources[i] % FLOATS];
    return (Octets)sources;
#else
    return (Octets)__builtin_shuffle((Ints)two[0], (Ints)two[1], sources);
#endif
}

// Copies up to FLOATS items, and is quick for just so many.
SPECIALISED void copy_lanes(void *to, const void *from, size_t count, size_t item_bytes) {
    if (count == FLOATS && item_bytes == sizeof(uint32_t))
        *(Unsigned *)to = *(const Unsigned *)from;
    else if (count == FLOATS)
        memcpy(to, from, FLOATS * item_bytes);
    else
        memcpy(to, from, count * item_bytes);
}

// As bound_summand, but quicker, and perhaps larger by 1.
static inline uint32_t quick_summand(float levels, float per_level) {
    return (uint32_t)(int32_t)(levels * per_level) + (levels > 0);
}

// The first `count` bytes, and then zeros. A whole vector must be there to read.
static inline Octets load_octets(const uint8_t *from, uint32_t count) {
#if VECTOR_BYTES == 64
    return (Octets)_mm512_maskz_loadu_epi8(UINT64_MAX >> (64 - count), from);
#else
    static const uint8_t LANES[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return *(const Octets *)from & (Octets)(*(const Octets *)LANES < (uint8_t)count);
#endif
}

static inline uint32_t sum_of_octets(Octets values) {
    uint8_t lanes[VECTOR_BYTES];
    *(Octets *)lanes = values;
    uint32_t sum = 0;
    FOR_EACH_LANE (VECTOR_BYTES)
        sum += lanes[i];
    return sum;
}

// Of eight.
static inline uint16_t largest_short(const uint16_t *levels) {
#ifdef NATIVE
    const __m128i inverted = ~_mm_loadu_si128((const __m128i *)levels);
    return (uint16_t)~_mm_cvtsi128_si32(_mm_minpos_epu16(inverted));
#else
    uint16_t largest = 0;
    FOR_EACH_LANE (8)
        largest = levels[i] > largest ? levels[i] : largest;
    return largest;
#endif
}

// Of those among 32 that `keep` does not mask out.
static inline uint8_t largest_octet(const uint8_t *levels, const uint8_t *keep) {
#ifdef NATIVE
    const __m256i kept =
        _mm256_loadu_si256((const __m256i *)levels) & _mm256_loadu_si256((const __m256i *)keep);
    const __m128i inverted = ~_mm_max_epu8(_mm256_castsi256_si128(kept), _mm256_extracti128_si256(kept, 1));
    return (uint8_t)~_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(inverted, _mm_srli_epi16(inverted, 8))));
#else
    uint8_t largest = 0;
    FOR_EACH_LANE (32) {
        const uint8_t kept = levels[i] & keep[i];
        largest = kept > largest ? kept : largest;
    }
    return largest;
#endif
}

// Calls function(arguments..., width) with the width of a table of groups as a constant.
#define WITH_GROUP_WIDTH(width, function, ...)                                                               \
    ((width) == 8    ? function(__VA_ARGS__, 8)                                                              \
     : (width) == 16 ? function(__VA_ARGS__, 16)                                                             \
                     : function(__VA_ARGS__, 32))
