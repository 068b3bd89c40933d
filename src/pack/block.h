// Trajectories as the kernels read them: padded columns, self-contained, in one allocation.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/geodesy.h"

enum {
    // A trajectory's points fill whole lanes of slots; the spare slots repeat its last point, which changes
    // no maximum. So no lane mixes two trajectories.
    LANE_SLOTS = 8,
    // Valid entries after the last slot, for prefetching.
    SPARE_SLOTS = 32,
};

// Where each trajectory of a block lies, and how much of that is real.
typedef struct StatInfoTable {
    uint32_t count;
    uint32_t *trajectory; // its number in the track set, which is its rank by id
    uint32_t *first_slot; // count + 1 entries
    uint32_t *point_count;
} StatInfoTable;

// Slots refer to the block's distinct places, places to its distinct word vectors.
typedef struct Block {
    StatInfoTable stat;

    uint32_t slot_count;
    uint32_t *slot_place;
    uint32_t *lane_owner; // an index into `stat`

    uint32_t place_count;
    double *x, *y, *z; // unit vectors
    uint32_t *place_vector;
    Vector3 centre; // every place is within `radius` of it
    double radius;

    uint32_t vector_count, longest_vector;
    uint32_t term_count;  // that there is room for
    uint32_t word_count;  // words have the searched set's numbers, which are below this
    uint32_t *first_term; // vector_count + 1 entries
    uint32_t *term_word;  // ascending within a vector
    double *term_weight;  // a vector has length 1, or no terms

    char *memory;
    size_t memory_bytes;
} Block;

#ifdef __cplusplus
extern "C" {
#endif

// Points the columns into `memory` as the counts require, and sets `memory_bytes`. With NULL it only
// measures. A copy of the memory, on the GPU too, needs only this to become a block.
void block_lay_out(Block *block, char *memory);

#ifdef __cplusplus
}
#endif
