// Rank keys, which order matches as they are printed: by score in millionths, then by id. Larger is better.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/shared.h"

typedef uint64_t RankKey; // never 0

SHARED_INLINE RankKey rank_key(uint32_t millionths, uint32_t trajectory) {
    return (RankKey)millionths << 32 | ~trajectory;
}

SHARED_INLINE uint32_t key_millionths(RankKey key) {
    return (uint32_t)(key >> 32);
}

SHARED_INLINE uint32_t key_trajectory(RankKey key) {
    return ~(uint32_t)key;
}

// Rounds a score as printf's "%.6f" does.
uint32_t score_millionths(double score);

// The fewest millionths that, as a printed score, are at least `threshold`, which is from 0 to 2.
uint32_t threshold_millionths(double threshold);

// Keeps the best `capacity` keys, at least one, of those it is offered: a heap with the worst on top.
typedef struct BestKeys {
    RankKey *keys;
    size_t count, capacity;
} BestKeys;

// What a key must exceed to be kept.
static inline RankKey best_floor(const BestKeys *best) {
    return best->count < best->capacity ? 0 : best->keys[0];
}

void best_offer(BestKeys *best, RankKey key);

// Orders the keys best first. No offer may follow.
void best_sort(BestKeys *best);
