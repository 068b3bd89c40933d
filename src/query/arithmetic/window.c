#include "query/arithmetic/window.h"

#include "base/random.h"

static void swap_keys(RankKey *a, RankKey *b) {
    const RankKey moved = *a;
    *a = *b;
    *b = moved;
}

// Quickselect, with random pivots.
RankKey keys_move_best_to_front(RankKey *keys, size_t count, size_t wanted) {
    Random random = {count};
    for (size_t first = 0, end = count;;) {
        swap_keys(&keys[first + random_below(&random, (uint32_t)(end - first))], &keys[end - 1]);
        const RankKey pivot = keys[end - 1];
        size_t better = first;
        for (size_t i = first; i < end - 1; i++) {
            const bool is_better = keys[i] > pivot;
            swap_keys(&keys[i], &keys[better]);
            better += is_better;
        }
        swap_keys(&keys[better], &keys[end - 1]);
        if (better + 1 == wanted)
            return pivot;
        first = better < wanted ? better + 1 : first;
        end = better < wanted ? end : better;
    }
}
