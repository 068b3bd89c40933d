// A window holds the keys of one query that the search has yet to look at: those above the floor, which a
// match must beat, and below the ceiling, which is the lowest key that has been selected so far.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/array.h"
#include "query/arithmetic/bound.h"
#include "query/arithmetic/kinship.h"

typedef struct KeyWindow {
    uint32_t query;
    uint32_t first_track; // tracks with lower numbers are left out, as in a self-join
    uint32_t own_track;   // is left out too, since a stored query does not match itself
    uint32_t query_track; // in the queries' own set
    RankKey floor, ceiling;
    const Kinship *kinship; // the same in all windows of a batch; or NULL
} KeyWindow;

// What is loaded but masked has UINT32_MAX in place of its track number, and lies in no window.
SHARED_INLINE bool window_admits(const KeyWindow *window, uint32_t track) {
    return track >= window->first_track && track != window->own_track && track != UINT32_MAX &&
           are_kin(window->kinship, window->query_track, track);
}

SHARED_INLINE bool window_holds(const KeyWindow *window, RankKey key) {
    return key > window->floor && key < window->ceiling && window_admits(window, key_trajectory(key));
}

#ifndef __cplusplus
// Reorders distinct keys so that the best `wanted` come first, and returns the lowest of them. `wanted` is
// from 1 to `count`.
RankKey keys_move_best_to_front(RankKey *keys, size_t count, size_t wanted);

// Some keys, in memory that belongs to someone else.
typedef struct KeySpan {
    RankKey *items;
    size_t count;
} KeySpan;

// Splits off the best `wanted` keys, or all if there are fewer. They stay in the span's memory.
KeySpan keys_take_best(KeySpan *keys, size_t wanted);

void keys_drop_at_or_below(KeySpan *keys, RankKey floor);
#endif
