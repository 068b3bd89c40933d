#include "base/hash_index.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

HashProbe hash_probe(const void *bytes, size_t length) {
    const uint32_t hash = (uint32_t)XXH3_64bits(bytes, length);
    return (HashProbe){hash, hash};
}

HashProbe hash_probe_more(HashProbe probe, const void *bytes, size_t length) {
    const uint32_t hash =
        length == 0 ? probe.hash : (uint32_t)XXH3_64bits_withSeed(bytes, length, probe.hash);
    return (HashProbe){hash, hash};
}

static void place_slot(HashIndex *index, HashSlot slot) {
    size_t position = slot.hash;
    while (index->slots[position & (index->capacity - 1)].number_plus_one != 0)
        position++;
    index->slots[position & (index->capacity - 1)] = slot;
}

static Status double_capacity(HashIndex *index, Error *error) {
    HashIndex larger = {.capacity = MAX(index->capacity * 2, 64), .count = index->count};
    TRY(memory_allocate_aligned((void *)&larger.slots, larger.capacity * sizeof *larger.slots, error));
    memset(larger.slots, 0, larger.capacity * sizeof *larger.slots);
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].number_plus_one != 0)
            place_slot(&larger, index->slots[i]);
    free(index->slots);
    *index = larger;
    return TRAJDB_OK;
}

Status hash_index_put(HashIndex *index, HashProbe probe, size_t number, Error *error) {
    if (number >= MAX_NUMBERED)
        return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion distinct ids, labels or words");
    if (hash_index_is_full(index))
        TRY(double_capacity(index, error));
    index->count++;
    place_slot(index, (HashSlot){probe.hash, (uint32_t)number + 1});
    return TRAJDB_OK;
}

Status hash_index_add(HashIndex *index, HashProbe probe, uint32_t *number, Error *error) {
    *number = (uint32_t)index->count;
    return hash_index_put(index, probe, index->count, error);
}

void hash_index_clear(HashIndex *index) {
    if (index->count > 0)
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
}

void hash_index_free(HashIndex *index) {
    free(index->slots);
    *index = (HashIndex){0};
}
