#include "query/rank.h"

#include <math.h>

uint32_t score_millionths(double score) {
    const double product = score * 1e6;
    const double below = floor(product);
    if (product - below != 0.5)
        return (uint32_t)rint(product);
    // The product may only have been rounded to the half. What it lost says which side the score is on.
    const double lost = fma(score, 1e6, -product);
    return (uint32_t)(lost == 0 ? rint(product) : below + (lost > 0));
}

uint32_t threshold_millionths(double threshold) {
    const uint32_t nearest = score_millionths(threshold);
    return nearest + (nearest / 1e6 < threshold);
}

static void replace_top(RankKey *keys, size_t count, RankKey key) {
    size_t hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < count && keys[child + 1] < keys[child];
        if (keys[child] >= key)
            break;
        keys[hole] = keys[child];
    }
    keys[hole] = key;
}

void best_offer(BestKeys *best, RankKey key) {
    if (best->count == best->capacity) {
        if (key > best->keys[0])
            replace_top(best->keys, best->count, key);
        return;
    }
    size_t hole = best->count++;
    for (; hole > 0 && best->keys[(hole - 1) / 2] > key; hole = (hole - 1) / 2)
        best->keys[hole] = best->keys[(hole - 1) / 2];
    best->keys[hole] = key;
}

void best_sort(BestKeys *best) {
    for (size_t count = best->count; count > 1; count--) {
        const RankKey worst = best->keys[0];
        replace_top(best->keys, count - 1, best->keys[count - 1]);
        best->keys[count - 1] = worst;
    }
}
