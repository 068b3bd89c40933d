// Prepares a block for the coarse bounds that prune a search.
#pragma once

#include "base/pool.h"
#include "pack/block.h"

// Fills the block's `runs` from its slots as they now lie.
Status sketch_runs(Block *block, Pool *pool, Error *error);

// Sets the runs' `usual_radius` and `overlap`, which sketch_runs does too. For a hollow block (pack/copy.h),
// the runs are read from the members' seats among `sources`, which is otherwise NULL.
void sketch_sample_runs(Block *block, const Block *sources, const Seat *seats);

// Reverses the order of each member's points, and fills the runs anew.
Status sketch_reversed(Block *block, Pool *pool, Error *error);

// Reorders each member's slots, or its tally's, so that the slots of each bundle lie close together, and so
// do those of each half of a bundle. This suits only a measure that ignores order. Call it after sketch_runs.
Status sketch_groups(Block *block, Pool *pool, Error *error);

// Reorders a list of the block's places, so that each `size` of them lie close together.
Status sketch_patches(const Block *block, uint32_t *places, size_t count, size_t size, Error *error);
