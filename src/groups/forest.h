// Disjoint sets of tracks. Each set is a tree, and is named by the track at its root.
#pragma once

#include "base/array.h"

typedef struct Forest {
    U32s parent; // a root is its own parent; the parent of any other track never changes again
    U32s size;   // of the tree below each track, the track included
} Forest;

// Puts each of `count` tracks in a set of its own.
static inline Status forest_open(Forest *forest, size_t count, Error *error) {
    TRY(ARRAY_RESIZE(forest->parent, count, error));
    for (uint32_t track = 0; track < count; track++)
        forest->parent.items[track] = track;
    return u32s_fill(&forest->size, count, 1, error);
}

static inline uint32_t forest_root(const Forest *forest, uint32_t track) {
    while (forest->parent.items[track] != track)
        track = forest->parent.items[track];
    return track;
}

// The smaller tree goes under the larger tree, so no tree is deeper than the logarithm of its size.
static inline void forest_unite(Forest *forest, uint32_t a, uint32_t b) {
    a = forest_root(forest, a);
    b = forest_root(forest, b);
    if (a == b)
        return;
    if (forest->size.items[a] < forest->size.items[b])
        SWAP(a, b);
    forest->parent.items[b] = a;
    forest->size.items[a] += forest->size.items[b];
}

static inline void forest_free(Forest *forest) {
    ARRAY_FREE(forest->parent);
    ARRAY_FREE(forest->size);
}
