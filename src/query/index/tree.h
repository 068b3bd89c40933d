// The index is a k-d tree over the outlines of a set's summaries. It is built in memory, which takes less
// time than reading the summaries does. docs/internals/index.md explains it.
#pragma once

#include "base/quad.h"
#include "base/tracks.h"

// The least and the most that each number of an outline is among some summaries.
typedef struct Ranges {
    float least[OUTLINE_SIZE], most[OUTLINE_SIZE];
    uint32_t fewest_points, most_points;
} Ranges;

enum { LEAF_SUMMARIES = 16 }; // at most

typedef struct TreeNode {
    Ranges ranges;
    uint32_t first, end;  // its part of the tree's `summaries`
    uint32_t first_child; // the second child follows the first; 0 in a leaf
} TreeNode;

// The root is the first node, if there are any.
typedef struct Tree {
    ARRAY(TreeNode) nodes;
    U32s summaries; // their numbers in the set
} Tree;

// A set only ever gains summaries. The newest are in a small tree of their own, so that a change need not
// rebuild the large tree. A zeroed index is empty and valid.
typedef struct Index {
    Tree settled, recent;
} Index;

// Takes in the summaries that the set has gained since the last call.
Status index_update(Index *index, const TrackSet *set, Error *error);

// Leaves it zeroed.
void index_free(Index *index);

static inline Ranges ranges_of(const Summary *summary) {
    Ranges ranges = {.fewest_points = summary->point_count, .most_points = summary->point_count};
    for (size_t i = 0; i < OUTLINE_SIZE; i += 4)
        *(Quad *)(ranges.least + i) = *(Quad *)(ranges.most + i) =
            __builtin_convertvector(*(const IntQuad *)(summary->outline + i), Quad);
    return ranges;
}
