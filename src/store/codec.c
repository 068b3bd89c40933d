#include "store/codec.h"

#include <math.h>
#include <string.h>

// A page of numbers starts with a scale: the decimals of its reals, or the zeros dropped from its times.
enum { SCALE_OF_SECONDS = 6, MAX_SCALE = 9, TRAJDB_SCALE_RAW_BITS = 255 };

static const int64_t POWER_OF_TEN[MAX_SCALE + 1] = {1,      10,      100,      1000,      10000,
                                                    100000, 1000000, 10000000, 100000000, 1000000000};

size_t value_size(ValueType type) {
    return type == VALUE_BYTE ? 1 : type == VALUE_U32 ? 4 : 8;
}

size_t page_capacity(ValueType type) {
    return type == VALUE_BYTE ? 1 << 20 : 1 << 17;
}

size_t page_encoded_bound(ValueType type, size_t count) {
    return type == VALUE_BYTE ? count : 1 + count * MAX_VARINT_BYTES;
}

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double real_of(uint64_t integer, unsigned scale) {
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

// The fewest decimals from which every value comes back bit for bit. Below a million, all the integers are
// exact in a double, so a value that comes back from some decimals comes back from more.
static unsigned real_scale(const double *values, size_t count) {
    unsigned scale = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(values[i]) < 1e6))
            return TRAJDB_SCALE_RAW_BITS;
        while (bits_of(real_of(integer_of(values[i], scale), scale)) != bits_of(values[i]))
            if (++scale > MAX_SCALE)
                return TRAJDB_SCALE_RAW_BITS;
    }
    return scale;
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

static uint64_t get_next(ByteReader *reader, uint64_t *previous) {
    return *previous += unzigzag(varint_get(reader));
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

bool page_decode(ValueType type, const uint8_t *encoded, size_t length, void *values, size_t count) {
    if (type == VALUE_BYTE) {
        if (length == count)
            memcpy(values, encoded, count);
        return length == count;
    }
    if (length == 0)
        return false;
    const unsigned scale = encoded[0];
    ByteReader reader = byte_reader(encoded + 1, length - 1);
    uint64_t previous = 0;
    uint64_t all_bits = 0;
    if (type == VALUE_U32 && scale == 0) {
        for (size_t i = 0; i < count; i++) {
            all_bits |= get_next(&reader, &previous);
            ((uint32_t *)values)[i] = (uint32_t)previous;
        }
    } else if (type == VALUE_I64 && scale <= MAX_SCALE) {
        for (size_t i = 0; i < count; i++)
            ((int64_t *)values)[i] = (int64_t)(get_next(&reader, &previous) * (uint64_t)POWER_OF_TEN[scale]);
    } else if (type == VALUE_REAL && (scale <= MAX_SCALE || scale == TRAJDB_SCALE_RAW_BITS)) {
        for (size_t i = 0; i < count; i++)
            ((double *)values)[i] = real_of(get_next(&reader, &previous), scale);
    } else {
        return false;
    }
    return !reader.overrun && reader.at == reader.end && all_bits <= UINT32_MAX;
}
