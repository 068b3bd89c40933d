// Prepares a block for the coarse bounds that prune a search.
#pragma once

#include "base/pool.h"
#include "pack/block.h"

// Fills the block's `runs`.
Status sketch_runs(Block *block, Pool *pool, Error *error);

// Reorders each trajectory's slots, or its tally's, so that each GROUP_SLOTS of them lie close together. Only
// for a measure that ignores order, and after sketch_runs.
Status sketch_groups(Block *block, Pool *pool, Error *error);
