// Which bounds by groups to sharpen. Sharpening gives a pair the bound that the coarse levels of its single
// slots allow, which is within about 0.008 of its score.
//
// It takes two turns, and needs no score. The first turn sharpens a query's best few bounds, which shows
// where the query's floor is going to be. The second turn sharpens every other bound that reaches that far. A
// bad choice costs only time, since any bound that is left above the floor is tightened later.
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "query/arithmetic/bound.h"

// Bounds are counted in bins, each a 512th of a score wide.
enum { BIN_BITS = BOUND_FRACTION_BITS - 9, BOUND_BINS = 1024 };

// So many members of any block may be sharpened for each query.
enum { ALWAYS_AFFORDABLE = 1024 };

SHARED_INLINE uint32_t bin_of(uint32_t bound) {
    return MIN(bound >> BIN_BITS, BOUND_BINS - 1U);
}

// The sample of a query's bounds has every so many members of the block.
SHARED_INLINE uint32_t sample_step(uint32_t members) {
    return MIN(members / 4096 + 1, 8U);
}

// The bounds that one turn sharpens.
typedef struct BoundRange {
    uint32_t least, most;
} BoundRange;

// How far the sharpening of one query's bounds has come.
typedef struct Sharpening {
    uint32_t sample[BOUND_BINS], sharpened[BOUND_BINS]; // histograms
    BoundRange turn;
} Sharpening;

SHARED_INLINE bool is_first_turn(BoundRange range) {
    return range.most == UINT32_MAX - 1;
}

// Makes each entry of a histogram count the bounds in its own bin and in all higher bins. The functions below
// take histograms in that form.
static inline void sum_from_the_top(uint32_t *histogram) {
    for (size_t bin = BOUND_BINS - 1; bin > 0; bin--)
        histogram[bin - 1] += histogram[bin];
}

// The highest bin from which on there are `count` bounds, or 0.
SHARED_INLINE uint32_t bin_with(const uint32_t *histogram, uint64_t count) {
    uint32_t bin = 0;
    for (uint32_t step = BOUND_BINS / 2; step > 0; step /= 2)
        bin += histogram[bin + step] >= count ? step : 0;
    return bin;
}

// The range from a bin up to `most`, without the bounds that are of no use.
SHARED_INLINE BoundRange useful_range(uint32_t bin, uint32_t useful, uint32_t most) {
    const BoundRange range = {MAX(MAX(bin << BIN_BITS, useful), 1U), most};
    return range;
}

// About so many of a query's bounds have been sharpened by the end of a turn.
SHARED_INLINE uint32_t members_by_end_of(BoundRange turn, const uint32_t *sample, uint32_t members) {
    return turn.least > turn.most ? 0 : sample[bin_of(turn.least)] * sample_step(members);
}

// Leaves a turn out if it would take over a quarter of a large block.
SHARED_INLINE BoundRange if_affordable(BoundRange turn, const uint32_t *sample, uint32_t members) {
    if (members_by_end_of(turn, sample, members) > members / 4 + ALWAYS_AFFORDABLE)
        turn.least = UINT32_MAX;
    return turn;
}

// `useful` is the query's least bound that is still of use. If very many bounds tie, the turn is empty.
SHARED_INLINE BoundRange first_turn(const uint32_t *sample, uint32_t members, uint32_t wanted,
                                    uint32_t useful) {
    const uint32_t bin = bin_with(sample, (6 * (uint64_t)wanted + 24) / sample_step(members));
    return if_affordable(useful_range(bin, useful, UINT32_MAX - 1), sample, members);
}

// `sharpened` is the histogram of what the first turn has made of its bounds. The back end must judge whether
// the turn is quicker than a scan.
SHARED_INLINE BoundRange second_turn(const uint32_t *sharpened, uint32_t wanted, uint32_t useful,
                                     BoundRange first) {
    const uint32_t usual_excess = 2; // of a sharpened bound over its score, in bins
    const uint32_t bin = MAX(bin_with(sharpened, MAX(wanted, 1U)), usual_excess) - usual_excess;
    return useful_range(bin, useful, first.least - 1);
}
