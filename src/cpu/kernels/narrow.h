// Vector operations on levels of 8 and 16 bits.
#pragma once

#include "cpu/vector.h"

typedef uint64_t Bundles VECTOR_OF(VECTOR_BYTES); // each lane is eight coarse levels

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
    memcpy(lanes, values, sizeof lanes);
    for (size_t i = 0; i < VECTOR_BYTES; i++)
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

// Stores the largest of each eight levels.
static inline void store_bundle_maxima(uint8_t *to, Octets levels) {
    for (unsigned shift = 32; shift >= 8; shift /= 2)
        levels = octets_max(levels, (Octets)((Bundles)levels >> shift));
#if VECTOR_BYTES == 64
    _mm_storel_epi64((__m128i *)to, _mm512_cvtepi64_epi8((__m512i)levels));
#elif VECTOR_BYTES == 32
    const __m256i halves = _mm256_shuffle_epi8((__m256i)levels, _mm256_set1_epi16(0x0800));
    const int four = _mm_cvtsi128_si32(
        _mm_unpacklo_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
    memcpy(to, &four, sizeof four);
#else
    for (size_t i = 0; i < VECTOR_BYTES / 8; i++)
        to[i] = levels[8 * i];
#endif
}

// Coarse levels widened to 16 bits. Rows of groups are too short to fill a vector of 512 bits.
enum { WIDE_LANES = VECTOR_BYTES == 16 ? 8 : 16 };
typedef uint16_t Wide VECTOR_OF(2 * WIDE_LANES);

static inline Wide widen(const uint8_t *from) {
#ifdef NATIVE
    return (Wide)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)from));
#else
    typedef uint8_t Half VECTOR_OF(WIDE_LANES);
    return __builtin_convertvector(*(const Half *)from, Wide);
#endif
}

// Half a vector from each.
static inline Wide widen_two(const uint8_t *first, const uint8_t *second) {
#ifdef NATIVE
    const __m128 both = _mm_loadh_pi((__m128)_mm_loadl_epi64((const __m128i *)first), (const __m64 *)second);
    return (Wide)_mm256_cvtepu8_epi16((__m128i)both);
#else
    uint8_t both[WIDE_LANES];
    memcpy(both, first, WIDE_LANES / 2);
    memcpy(both + WIDE_LANES / 2, second, WIDE_LANES / 2);
    return widen(both);
#endif
}

static inline Wide swap_halves(Wide values) {
#ifdef NATIVE
    return (Wide)_mm256_permute4x64_epi64((__m256i)values, 0x4E);
#else
    return (Wide){values[4], values[5], values[6], values[7], values[0], values[1], values[2], values[3]};
#endif
}

static inline Wide wide_max(Wide a, Wide b) {
#ifdef NATIVE
    return (Wide)_mm256_max_epu16((__m256i)a, (__m256i)b);
#else
    return shorts_max(a, b);
#endif
}

// A row of the widest table of groups, or as much of it as a vector holds.
typedef uint8_t Narrow VECTOR_OF(2 * WIDE_LANES);

static inline Narrow narrow_max(Narrow a, Narrow b) {
#ifdef NATIVE
    return (Narrow)_mm256_max_epu8((__m256i)a, (__m256i)b);
#else
    return octets_max(a, b);
#endif
}

// Of the first `count` lanes, which is a multiple of eight.
SPECIALISED uint32_t weighted_sum(const Wide *values, const uint32_t *weights, size_t count) {
#ifdef NATIVE
    __m256i sums = {0};
    for (size_t i = 0; i < count / 8; i++)
        sums = _mm256_add_epi32(
            sums, _mm256_mullo_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)values + i)),
                                     _mm256_loadu_si256((const __m256i *)weights + i)));
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    four = _mm_add_epi32(four, _mm_shuffle_epi32(four, 0x4E));
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(four, _mm_shuffle_epi32(four, 0xB1)));
#else
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i / WIDE_LANES][i % WIDE_LANES] * weights[i];
    return sum;
#endif
}

// Sets sums[i] to the sum of the first i + 1 products of a value and its weight. `count` is a multiple of
// eight.
SPECIALISED void running_sums(const uint16_t *values, const uint32_t *weights, size_t count, uint32_t *sums) {
#ifdef NATIVE
    __m256i before = {0};
    for (size_t i = 0; i < count / 8; i++) {
        __m256i own = _mm256_mullo_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)values + i)),
                                         _mm256_loadu_si256((const __m256i *)weights + i));
        own = _mm256_add_epi32(own, _mm256_slli_si256(own, 4));
        own = _mm256_add_epi32(own, _mm256_slli_si256(own, 8));
        own = _mm256_add_epi32(own, _mm256_shuffle_epi32(_mm256_permute2x128_si256(own, own, 0x08), 0xFF));
        own = _mm256_add_epi32(own, before);
        _mm256_storeu_si256((__m256i *)sums + i, own);
        before = _mm256_permutevar8x32_epi32(own, _mm256_set1_epi32(7));
    }
#else
    for (uint32_t i = 0, sum = 0; i < count; i++)
        sums[i] = sum += values[i] * weights[i];
#endif
}

// As bound_summand, but quicker, and perhaps larger by 1.
static inline uint32_t short_summand(uint16_t levels, float per_level) {
    return (uint32_t)(int32_t)((float)levels * per_level) + (levels > 0);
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
    for (size_t i = 0; i < VECTOR_BYTES; i++)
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
    for (size_t i = 0; i < 8; i++)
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
    for (size_t i = 0; i < 32; i++) {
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
