// Regions let a search pass over the members that are nowhere near a query, without a look at their points.
//
// The space round the Earth is cut into cubes of 100 km, and a hash gives each cube one of 64 numbers. The
// cubes with one number are a region. So a set of regions fits in one integer, and two far cities seldom
// share a region.
#pragma once

#include "base/pool.h"
#include "pack/block.h"

#define ALL_REGIONS UINT64_MAX

uint8_t region_of(Vector3 position);

// Fills the block's `regions`, if it has words and is wide enough for them to rule anything out.
Status regions_fill(Block *block, Pool *pool, Error *error);

// Has the region of every position within a chord of `reach` from a point.
RegionSet regions_within(Vector3 point, double reach);
