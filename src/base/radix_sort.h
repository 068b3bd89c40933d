// A stable sort of records by a field of 32 bits, in linear time.
#pragma once

#include <stddef.h>
#include <string.h>

#include "base/array.h"
#include "base/shared.h"

// These two are parts of ARRAY_SORT_BY.
static inline uint32_t radix_key(const char *record, size_t offset) {
    uint32_t key = 0;
    memcpy(&key, record + offset, sizeof key);
    return key;
}

SPECIALISED void radix_sort(void *records, void *spare, size_t count, size_t size, size_t offset) {
    char *from = records;
    char *to = spare;
    // The bytes in which no two keys differ are passed over.
    uint32_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= radix_key(from + i * size, offset) ^ radix_key(from, offset);
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if ((differing >> shift & 0xFF) == 0)
            continue;
        size_t next[257] = {0};
        for (size_t i = 0; i < count; i++)
            next[(radix_key(from + i * size, offset) >> shift & 0xFF) + 1]++;
        for (size_t byte = 1; byte < 256; byte++)
            next[byte] += next[byte - 1];
        for (size_t i = 0; i < count; i++)
            memcpy(to + next[radix_key(from + i * size, offset) >> shift & 0xFF]++ * size, from + i * size,
                   size);
        SWAP(from, to);
    }
    if (from != records)
        memcpy(records, from, count * size);
}

// The field is a uint32_t, or a float that is not negative. `spare` is scratch with room for as many items.
#define ARRAY_SORT_BY(array, field, spare)                                                                   \
    radix_sort((array).items, (spare), (array).count, sizeof *(array).items,                                 \
               offsetof(__typeof__(*(array).items), field))
