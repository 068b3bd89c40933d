#include "store/codec.h"

#include <math.h>
#include <string.h>

#include "base/digits.h"
#include "base/shared.h"

// A page of numbers starts with a scale: the decimals of its reals, or the zeros dropped from its times.
enum { SCALE_OF_SECONDS = 6, MAX_SCALE = 9, TRAJDB_SCALE_RAW_BITS = 255 };

// In place of a scale, a page of packed integers has PACKED plus the bits of each. No value takes less than a
// byte.
enum { PACKED = 128, LEAST_PACKED_BITS = 8, MOST_PACKED_BITS = 32 };

_Static_assert(MAX_SCALE < COUNT_OF(POWER_OF_TEN), "each scale has its power");

size_t value_size(ValueType type) {
    return type == VALUE_BYTE ? 1 : type == VALUE_U32 ? 4 : 8;
}

size_t page_capacity(ValueType type) {
    return type == VALUE_BYTE ? 1 << 20 : 1 << 17;
}

size_t page_encoded_bound(ValueType type, size_t count) {
    return type == VALUE_BYTE ? count : 1 + count * MAX_VARINT_BYTES;
}

static double real_of(uint64_t integer, unsigned scale) {
    if (scale == 0)
        return (double)(int64_t)integer;
    if (scale != TRAJDB_SCALE_RAW_BITS)
        return (double)(int64_t)integer / (double)POWER_OF_TEN[scale];
    double value = 0;
    memcpy(&value, &integer, sizeof value);
    return value;
}

static uint64_t integer_of(double value, unsigned scale) {
    return scale == TRAJDB_SCALE_RAW_BITS ? bits_of(value)
                                          : (uint64_t)llrint(value * (double)POWER_OF_TEN[scale]);
}

// Whether every value comes back bit for bit from so many decimals. It rounds by adding, and has no branch,
// so that it can be vectorised.
static bool have_decimals(const double *values, size_t count, unsigned scale) {
    const double rounder = 0x1.8p52;
    const double power = (double)POWER_OF_TEN[scale];
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= bits_of((values[i] * power + rounder - rounder) / power) ^ bits_of(values[i]);
    return differing == 0;
}

// The fewest decimals from which every value comes back. Below a million, all the integers are exact in a
// double, so a value that comes back from some decimals comes back from more.
static unsigned real_scale(const double *values, size_t count) {
    enum { AT_ONCE = 32 };
    bool are_small = true;
    for (size_t i = 0; i < count; i++)
        are_small &= fabs(values[i]) < 1e6;
    unsigned scale = 0;
    for (size_t first = 0; are_small && scale <= MAX_SCALE && first < count; first += AT_ONCE)
        while (scale <= MAX_SCALE && !have_decimals(values + first, MIN(count - first, AT_ONCE), scale))
            scale++;
    return are_small && scale <= MAX_SCALE ? scale : TRAJDB_SCALE_RAW_BITS;
}

// Most times are whole seconds, and dividing by a constant is several times as fast as dividing by a
// variable.
static int64_t scaled_time(int64_t value, unsigned scale) {
    return scale == SCALE_OF_SECONDS ? value / 1000000 : value / POWER_OF_TEN[scale];
}

static unsigned time_scale(const int64_t *values, size_t count) {
    unsigned scale = SCALE_OF_SECONDS;
    for (size_t i = 0; i < count; i++)
        while (scaled_time(values[i], scale) * POWER_OF_TEN[scale] != values[i])
            scale--;
    return scale;
}

static uint8_t *put_next(uint8_t *at, uint64_t *previous, uint64_t value) {
    const uint64_t difference = value - *previous;
    *previous = value;
    return varint_put(at, zigzag(difference));
}

static uint64_t load_word(const uint8_t *at) {
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

// Has a bit for each of 64 bytes, which is set if the byte ends a varint.
static uint64_t find_ends(const uint8_t *at) {
    uint64_t ends = 0;
    for (size_t word = 0; word < 8; word++)
        ends |= ((~load_word(at + 8 * word) & 0x8080808080808080) * 0x0002040810204081 >> 56) << 8 * word;
    return ends;
}

enum { BUNCH_BYTES = 64 };

static int32_t short_difference(uint32_t code) {
    return (int32_t)((code >> 1) ^ (0 - (code & 1)));
}

// Reads the differences that end in the next BUNCH_BYTES, or as many as come before a varint of over four
// bytes, and returns their number. Their starts are all found first, so no varint has to wait for the one
// before it.
static size_t get_short_differences(ByteReader *reader, int32_t *restrict differences) {
    const uint8_t *at = reader->at;
    uint64_t ends = find_ends(at);
    if (ends == UINT64_MAX) {
        for (size_t i = 0; i < BUNCH_BYTES; i++)
            differences[i] = short_difference(at[i]);
        reader->at += BUNCH_BYTES;
        return BUNCH_BYTES;
    }
    const uint64_t too_long = ~(ends | ends >> 1 | ends >> 2 | ends >> 3);
    ends &= (too_long & -too_long) - 1;
    uint32_t words[BUNCH_BYTES];
    size_t count = 0;
    size_t start = 0;
    for (; ends != 0; ends &= ends - 1) {
        words[count++] = (uint32_t)load_word(at + start);
        start = (unsigned)__builtin_ctzll(ends) + 1;
    }
    for (size_t i = 0; i < count; i++)
        differences[i] = short_difference(first_short_varint(words[i]));
    reader->at += start;
    return count;
}

static bool is_bunch_of_zeros(const uint8_t *at) {
    uint64_t bits = 0;
    for (size_t i = 0; i < BUNCH_BYTES; i += sizeof bits)
        bits |= load_word(at + i);
    return bits == 0;
}

// A page of numbers, as far as it has been decoded.
typedef struct Numbers {
    unsigned scale;
    void *values;
    size_t count;
    uint64_t last, all_bits; // as integers
} Numbers;

SPECIALISED void add_number(Numbers *numbers, ValueType type, uint64_t difference) {
    numbers->all_bits |= numbers->last += difference;
    if (type == VALUE_U32)
        ((uint32_t *)numbers->values)[numbers->count++] = (uint32_t)numbers->last;
    else if (type == VALUE_I64)
        ((int64_t *)numbers->values)[numbers->count++] =
            (int64_t)(numbers->last * (uint64_t)POWER_OF_TEN[numbers->scale]);
    else
        ((double *)numbers->values)[numbers->count++] = real_of(numbers->last, numbers->scale);
}

SPECIALISED void repeat_last(Numbers *numbers, ValueType type, size_t times) {
    const size_t size = value_size(type);
    char *next = (char *)numbers->values + numbers->count * size;
    char last[sizeof(double)];
    memcpy(last, next - size, size);
    for (size_t i = 0; i < times; i++)
        memcpy(next + i * size, last, size);
    numbers->count += times;
}

SPECIALISED bool decode_numbers(ValueType type, ByteReader reader, Numbers numbers, size_t count) {
    while (numbers.count < count) {
        const size_t end = MIN(numbers.count + BUNCH_BYTES, count);
        const bool has_room = end - numbers.count == BUNCH_BYTES && reader.end - reader.at >= BUNCH_BYTES + 8;
        // Many columns have one value throughout.
        if (has_room && is_bunch_of_zeros(reader.at)) {
            add_number(&numbers, type, 0);
            repeat_last(&numbers, type, BUNCH_BYTES - 1);
            reader.at += BUNCH_BYTES;
            continue;
        }
        int32_t differences[BUNCH_BYTES];
        const size_t found = has_room ? get_short_differences(&reader, differences) : 0;
        for (size_t i = 0; i < found; i++)
            add_number(&numbers, type, (uint64_t)(int64_t)differences[i]);
        while (found < BUNCH_BYTES / 8 && numbers.count < end)
            add_number(&numbers, type, unzigzag(varint_get(&reader)));
    }
    return !reader.overrun && reader.at == reader.end &&
           (type != VALUE_U32 || numbers.all_bits <= UINT32_MAX);
}

size_t page_encode(ValueType type, const void *values, size_t count, uint8_t *encoded) {
    if (type == VALUE_BYTE) {
        memcpy(encoded, values, count);
        return count;
    }
    const unsigned scale = type == VALUE_REAL  ? real_scale(values, count)
                           : type == VALUE_I64 ? time_scale(values, count)
                                               : 0;
    uint8_t *at = encoded;
    *at++ = (uint8_t)scale;
    uint64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        if (type == VALUE_REAL)
            at = put_next(at, &previous, integer_of(((const double *)values)[i], scale));
        else if (type == VALUE_I64)
            at = put_next(at, &previous, (uint64_t)scaled_time(((const int64_t *)values)[i], scale));
        else
            at = put_next(at, &previous, ((const uint32_t *)values)[i]);
    }
    return (size_t)(at - encoded);
}

// It has no branch, so that it can be vectorised.
size_t page_encoded_length(const uint32_t *values, size_t count) {
    uint8_t first[1 + MAX_VARINT_BYTES];
    uint32_t later_bytes = 0;
    for (size_t i = 1; i < count; i++) {
        // This is half of the code that stands for the difference.
        const uint32_t half =
            values[i] >= values[i - 1] ? values[i] - values[i - 1] : values[i - 1] - values[i] - 1;
        later_bytes += 1U + (half >= 1U << 6) + (half >= 1U << 13) + (half >= 1U << 20) + (half >= 1U << 27);
    }
    return page_encode(VALUE_U32, values, MIN(count, 1), first) + later_bytes;
}

static unsigned packed_bits(const uint32_t *values, size_t count) {
    uint32_t all = 1U << (LEAST_PACKED_BITS - 1);
    for (size_t i = 0; i < count; i++)
        all |= values[i];
    return MOST_PACKED_BITS - (unsigned)__builtin_clz(all);
}

size_t page_packed_length(const uint32_t *values, size_t count) {
    return 1 + divide_up(count * packed_bits(values, count), 8);
}

size_t page_encode_packed(const uint32_t *values, size_t count, uint8_t *encoded) {
    const unsigned bits = packed_bits(values, count);
    uint8_t *at = encoded;
    *at++ = (uint8_t)(PACKED + bits);
    uint64_t waiting = 0;
    unsigned waiting_bits = 0;
    for (size_t i = 0; i < count; i++) {
        waiting |= (uint64_t)values[i] << waiting_bits;
        waiting_bits += bits;
        const uint64_t word = htole64(waiting);
        memcpy(at, &word, sizeof word);
        at += waiting_bits / 8;
        waiting >>= waiting_bits / 8 * 8;
        waiting_bits %= 8;
    }
    return (size_t)(at - encoded) + (waiting_bits > 0);
}

SPECIALISED void unpack(const uint8_t *restrict bytes, size_t length, unsigned bits,
                        uint32_t *restrict values, size_t count) {
    const uint32_t mask = UINT32_MAX >> (MOST_PACKED_BITS - bits);
    // Eight values take whole bytes. No value takes less than a byte, so a word can be read for all but the
    // last few.
    const size_t quick = (count - MIN(count, sizeof(uint64_t))) / 8 * 8;
    for (size_t first = 0; first < quick; first += 8) {
        UNROLLED
        for (size_t i = 0; i < 8; i++)
            values[first + i] =
                (uint32_t)(load_word(bytes + first / 8 * bits + i * bits / 8) >> i * bits % 8) & mask;
    }
    for (size_t i = quick; i < count; i++) {
        uint8_t word[sizeof(uint64_t)] = {0};
        memcpy(word, bytes + i * bits / 8, MIN(length - i * bits / 8, sizeof word));
        values[i] = (uint32_t)(load_word(word) >> i * bits % 8) & mask;
    }
}

static bool decode_packed(const uint8_t *bytes, size_t length, unsigned bits, uint32_t *values,
                          size_t count) {
    if (bits < LEAST_PACKED_BITS || bits > MOST_PACKED_BITS || length != divide_up(count * bits, 8))
        return false;
    // With a constant number of bits, every shift and offset is a constant too.
    UNROLLED
    for (unsigned constant = LEAST_PACKED_BITS; constant <= MOST_PACKED_BITS; constant++)
        if (constant == bits)
            unpack(bytes, length, constant, values, count);
    return true;
}

bool page_decode(ValueType type, const uint8_t *encoded, size_t length, void *values, size_t count) {
    if (type == VALUE_BYTE) {
        if (length == count)
            memcpy(values, encoded, count);
        return length == count;
    }
    if (length == 0)
        return false;
    const unsigned scale = encoded[0];
    if (type == VALUE_U32 && scale >= PACKED)
        return decode_packed(encoded + 1, length - 1, scale - PACKED, values, count);
    if (scale > (type == VALUE_U32 ? 0 : MAX_SCALE) &&
        !(type == VALUE_REAL && scale == TRAJDB_SCALE_RAW_BITS))
        return false;
    const ByteReader reader = byte_reader(encoded + 1, length - 1);
    const Numbers none = {.scale = scale, .values = values};
    return type == VALUE_U32   ? decode_numbers(VALUE_U32, reader, none, count)
           : type == VALUE_I64 ? decode_numbers(VALUE_I64, reader, none, count)
                               : decode_numbers(VALUE_REAL, reader, none, count);
}
