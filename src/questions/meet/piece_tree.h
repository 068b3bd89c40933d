// A k-d tree that partitions pieces by space and time. Each node halves its pieces along the axis in which
// they spread widest, as measured in the sizes of the pieces themselves.
#pragma once

#include "base/pool.h"
#include "questions/meet/pieces.h"

// Fill `pieces` in a zeroed tree, and then build it, which reorders them.
typedef struct PieceTree {
    Pieces pieces;
    Extent *nodes;         // the root is node 1, and the children of node n are 2n and 2n + 1
    uint32_t *sole_tracks; // for each node, the track of all its pieces, or NO_NUMBER if they have several
    unsigned levels;       // below the root
} PieceTree;

Status piece_tree_build(PieceTree *tree, const Grid *grid, Pool *pool, Error *error);

// A piece of the tree that overlaps the extent with this number.
typedef Status (*OverlapSink)(void *context, size_t extent, const Piece *piece, Error *error);

// Finds the pieces that overlap each of some extents, in any order. It may pass over the pieces of the
// track `unwanted`, unless that is NO_NUMBER.
Status piece_tree_find(const PieceTree *tree, const Extent *extents, size_t count, uint32_t unwanted,
                       OverlapSink sink, void *context, Error *error);

void piece_tree_free(PieceTree *tree);
