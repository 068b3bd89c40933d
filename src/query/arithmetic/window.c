#include "query/arithmetic/window.h"

#include "base/random.h"

// Quickselect, with random pivots.
RankKey keys_move_best_to_front(RankKey *keys, size_t count, size_t wanted) {
    Random random = {count};
    for (size_t first = 0, end = count;;) {
        const size_t chosen = first + random_below(&random, (uint32_t)(end - first));
        SWAP(keys[chosen], keys[end - 1]);
        const RankKey pivot = keys[end - 1];
        size_t better = first;
        for (size_t i = first; i < end - 1; i++) {
            const bool is_better = keys[i] > pivot;
            SWAP(keys[i], keys[better]);
            better += is_better;
        }
        SWAP(keys[better], keys[end - 1]);
        if (better + 1 == wanted)
            return pivot;
        first = better < wanted ? better + 1 : first;
        end = better < wanted ? end : better;
    }
}

void keys_drop_at_or_below(KeySpan *keys, RankKey floor) {
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++) {
        keys->items[kept] = keys->items[i];
        kept += keys->items[i] > floor;
    }
    keys->count = kept;
}

KeySpan keys_take_best(KeySpan *keys, size_t wanted) {
    const KeySpan best = {keys->items, MIN(keys->count, wanted)};
    if (keys->count > wanted)
        keys_move_best_to_front(keys->items, keys->count, wanted);
    *keys = keys->count > wanted ? (KeySpan){keys->items + wanted, keys->count - wanted} : (KeySpan){0};
    return best;
}
