// Finds the meetings of one query with the tracks of a tree of pieces.
#pragma once

#include "questions/inquiry.h"
#include "questions/meet/encounter.h"
#include "questions/meet/piece_tree.h"

// A piece of the tree, and a piece of the query that it may meet.
typedef struct Candidate {
    uint32_t track, first, count; // of the tree's piece
    uint32_t own_piece;
} Candidate;

// One thread's tools. Set the first group of fields, and zero the rest.
typedef struct Meeter {
    const Inquiry *inquiry;
    const MeetRules *rules;
    const Grid *grid;
    const PieceTree *tree;
    unsigned worker;

    uint32_t query;
    Located points, other_points;
    Pieces pieces;
    ARRAY(Extent) extents;
    ARRAY(Candidate) candidates, spare;
    Encounters encounters;
    uint64_t point_pairs; // in the pairs of pieces that it has looked at
} Meeter;

// Fills the empty `meetings`, in the order of their tracks and starts. The query must have all its times.
Status meeter_find(Meeter *meeter, uint32_t query, Meetings *meetings, Error *error);

void meeter_free(Meeter *meeter);
