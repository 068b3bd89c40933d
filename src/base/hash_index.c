#include "base/hash_index.h"

#include <xxhash.h>

#define MAX_ITEMS 2000000000

HashProbe hash_probe(const void *bytes, size_t length) {
    const uint32_t hash = (uint32_t)XXH3_64bits(bytes, length);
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
    TRY(ALLOCATE(larger.slots, larger.capacity, error));
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].number_plus_one != 0)
            place_slot(&larger, index->slots[i]);
    free(index->slots);
    *index = larger;
    return TRAJDB_OK;
}

Status hash_index_add(HashIndex *index, HashProbe probe, uint32_t *number, Error *error) {
    if (index->count >= MAX_ITEMS)
        return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion distinct ids, places or words");
    if (index->count * 4 >= index->capacity * 3)
        TRY(double_capacity(index, error));
    *number = (uint32_t)index->count++;
    place_slot(index, (HashSlot){probe.hash, *number + 1});
    return TRAJDB_OK;
}

void hash_index_free(HashIndex *index) {
    free(index->slots);
    *index = (HashIndex){0};
}
