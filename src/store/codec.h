// How a page's values become bytes, before compression. docs/format.md is the specification.
#pragma once

#include <endian.h>
#include <string.h>

#include "base/array.h"

typedef enum ValueType { VALUE_BYTE, VALUE_U32, VALUE_I64, VALUE_REAL } ValueType;

enum { MAX_VARINT_BYTES = 10 };

// The size of one value in memory: char, uint32_t, int64_t or double.
size_t value_size(ValueType type);

// The most values that a page may have.
size_t page_capacity(ValueType type);

size_t page_encoded_bound(ValueType type, size_t count);

// Writes at most page_encoded_bound bytes and returns their number.
size_t page_encode(ValueType type, const void *values, size_t count, uint8_t *encoded);

// Writes integers with the same number of bits for each, which is far quicker to decode. It writes at most
// page_encoded_bound bytes, and returns their number.
size_t page_encode_packed(const uint32_t *values, size_t count, uint8_t *encoded);
size_t page_packed_length(const uint32_t *values, size_t count);

// The number of bytes that page_encode would write for these integers.
size_t page_encoded_length(const uint32_t *values, size_t count);

// False unless the bytes are exactly `count` values. Safe on any bytes.
bool page_decode(ValueType type, const uint8_t *encoded, size_t length, void *values, size_t count);

static inline uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint8_t *varint_put(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline Status varint_append(Bytes *bytes, uint64_t value, Error *error) {
    uint8_t encoded[MAX_VARINT_BYTES];
    return bytes_append(bytes, encoded, (size_t)(varint_put(encoded, value) - encoded), error);
}

static inline Status varints_append(Bytes *bytes, const uint64_t *values, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(varint_append(bytes, values[i], error));
    return TRAJDB_OK;
}

// Differences wrap modulo 2^64 and are zigzag coded, so that small ones of either sign are short.
static inline uint64_t zigzag(uint64_t difference) {
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t code) {
    return (code >> 1) ^ (0 - (code & 1));
}

// Reading past the end gives zeros and sets `overrun`, so that callers check once.
typedef struct ByteReader {
    const uint8_t *at, *end;
    bool overrun;
} ByteReader;

static inline ByteReader byte_reader(const void *bytes, size_t length) {
    return (ByteReader){bytes, (const uint8_t *)bytes + length, false};
}

static inline uint64_t varint_get(ByteReader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        const uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->overrun = true;
    return 0;
}

// The varint that starts in the lowest of four bytes, and ends in one of them.
static inline uint32_t first_short_varint(uint32_t bytes) {
    const uint32_t stops = ~bytes & 0x80808080;
    bytes &= stops ^ (stops - 1);
    return (bytes & 0x7F) | (bytes >> 1 & 0x7F << 7) | (bytes >> 2 & 0x7F << 14) | (bytes >> 3 & 0x7F << 21);
}

// As varint_get, but with no branch on the length of a varint of up to four bytes. That is quicker where the
// lengths follow no pattern.
static inline uint64_t varint_get_erratic(ByteReader *reader) {
    uint32_t bytes = UINT32_MAX;
    if (reader->end - reader->at >= (ptrdiff_t)sizeof bytes)
        memcpy(&bytes, reader->at, sizeof bytes);
    bytes = le32toh(bytes);
    const uint32_t stops = ~bytes & 0x80808080;
    if (stops == 0)
        return varint_get(reader);
    reader->at += __builtin_ctz(stops) / 8 + 1;
    return first_short_varint(bytes);
}

// A larger value counts as an overrun.
static inline uint64_t varint_get_at_most(ByteReader *reader, uint64_t most) {
    const uint64_t value = varint_get_erratic(reader);
    reader->overrun |= value > most;
    return reader->overrun ? 0 : value;
}
