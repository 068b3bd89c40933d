// Finds the numbers of items that their owner keeps elsewhere. A zeroed index is empty and valid.
#pragma once

#include "base/array.h"

#define NO_NUMBER UINT32_MAX
#define MAX_NUMBERED 2000000000

typedef struct HashSlot {
    uint32_t hash;
    uint32_t number_plus_one;
} HashSlot;

typedef struct HashIndex {
    HashSlot *slots;
    size_t capacity; // a power of two
    size_t count;
} HashIndex;

typedef struct HashProbe {
    uint32_t hash;
    size_t position;
} HashProbe;

// Starts a search for the item with these bytes.
HashProbe hash_probe(const void *bytes, size_t length);

// For an item that has these bytes as well.
HashProbe hash_probe_more(HashProbe probe, const void *bytes, size_t length);

// Starts again the search that gave this hash.
static inline HashProbe hash_probe_again(uint32_t hash) {
    return (HashProbe){hash, hash};
}

// For an item that is a number. No two have the same hash, so what the index finds needs no comparing.
static inline HashProbe hash_probe_number(uint32_t number) {
    const uint32_t product = number * UINT32_C(0x9E3779B1);
    const uint32_t hash = product ^ product >> 16;
    return (HashProbe){hash, hash};
}

static inline void hash_index_prefetch(const HashIndex *index, HashProbe probe) {
    if (index->capacity > 0)
        __builtin_prefetch(&index->slots[probe.position & (index->capacity - 1)]);
}

// Whether the next item would make it grow.
static inline bool hash_index_is_full(const HashIndex *index) {
    return index->count * 4 >= index->capacity * 3;
}

// The next number whose item may be the one sought, or NO_NUMBER.
static inline uint32_t hash_index_next(const HashIndex *index, HashProbe *probe) {
    while (index->capacity > 0) {
        const HashSlot slot = index->slots[probe->position++ & (index->capacity - 1)];
        if (slot.number_plus_one == 0)
            break;
        if (slot.hash == probe->hash)
            return slot.number_plus_one - 1;
    }
    return NO_NUMBER;
}

// Gives the item that `probe` did not find the next number: 0, 1, 2...
Status hash_index_add(HashIndex *index, HashProbe probe, uint32_t *number, Error *error);

// The same with a number of the caller's.
Status hash_index_put(HashIndex *index, HashProbe probe, size_t number, Error *error);

// Forgets every item, and keeps the room.
void hash_index_clear(HashIndex *index);

void hash_index_free(HashIndex *index);
