// The index is a k-d tree over the outlines of a set's summaries. It is built in memory, which takes less
// time than reading the summaries does. docs/internals/index.md explains it.
#pragma once

#include "base/pool.h"
#include "base/tracks.h"
#include "query/index/ranges.h"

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
    uint64_t serial; // of the summaries that it is over; 0 while it is empty
} Index;

// Takes in the summaries that the set has gained since the last call.
Status index_update(Index *index, const TrackSet *set, Pool *pool, Error *error);

// Leaves it zeroed.
void index_free(Index *index);
