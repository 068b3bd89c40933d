// A score with the links between points that make it, worked out in the back ends' arithmetic.
#pragma once

#include "base/array.h"
#include "base/pool.h"
#include "pack/block.h"
#include "query/measures/measure.h"

typedef enum LinkKind {
    LINK_A_TO_B,
    LINK_B_TO_A,
    LINK_PAIR,
    LINK_MATCH,
    LINK_MISMATCH,
    LINK_A_ONLY,
    LINK_B_ONLY
} LinkKind;

// A point of each trajectory, or NO_POINT.
typedef struct Link {
    LinkKind kind;
    uint32_t a, b;
    double similarity, textual; // for sts; the latter is the share that words give
} Link;

#define NO_POINT UINT32_MAX

// The caller sets the first five, zeroes the rest, and frees the links.
typedef struct Explanation {
    Params params;
    const Block *a, *b; // of one trajectory each, with their runs
    Pool *pool;
    Monitor *monitor;

    double score;
    ARRAY(Link) links;

} Explanation;

// Explains a measure that is not ordered, by linking each point to its best match. Of equally similar points
// the best is the nearest, and then the first.
Status explain_by_best_matches(Explanation *explanation, Error *error);

// A path is traced through a band of rows at a time. Each band is filled again from a checkpointed row, and
// the checkpoints of each level from one of the level above, which has a fraction of them.
typedef struct Checkpointing {
    uint32_t band_rows, rows_per_level;
} Checkpointing;

// 1.5 kB for each point of the shorter trajectory, up to 65,536 in the longer.
#define USUAL_CHECKPOINTING ((Checkpointing){1024, 64})

// Explains an ordered measure, by its path through the cell table. From the end backwards, a tie goes to the
// diagonal, and then to a step in the longer trajectory.
Status explain_by_alignment(Explanation *explanation, Checkpointing checkpointing, Error *error);

static inline Vector3 point_of(const Block *block, uint32_t point) {
    return place_at(block, block->slot_place[point]);
}
