// Chooses the way in which each step of a search is done, for one batch of queries against one block.
//
// Every way of doing a step leads to the same answers, so the choice affects only the time. The back ends
// do what the strategy says, and choose only how to fill one cell table. docs/internals/query.md explains the
// steps, and tests/test_strategy.c has a table of situations with their strategies.
#pragma once

#include "pack/block.h"
#include "query/measures/measure.h"

// Two trajectories are a long pair if they have at least so many pairs of points. It then pays to share the
// pair among threads.
enum { LONG_PAIR = 1 << 20 };

// What a back end can do, and how it wants to be treated. Each back end declares its own.
typedef struct Capabilities {
    bool uses_host_threads;     // it shares its work among the threads of the caller's pool
    bool works_in_background;   // `scan` and `bound` return at once, which leaves the host free
    bool tightens_long_pairs;   // its float32 kernels know tallies, share out a pair and pass over far runs
    bool refines_thriftily;     // its float64 kernels give up on a pair early, and skip most of a cell table
    bool has_published_designs; // it can scan with the kernels of query/device/gpu_extras.h
    bool needs_warm_up;         // it loads each kernel at its first use, and may fail then
    bool survives_fork;         // a forked child may go on using it
} Capabilities;

typedef enum Pruning {
    PRUNE_IF_FASTER, // as far as the allowance goes; see query/search/allowance.h
    PRUNE_NEVER,
    PRUNE_ALWAYS,
} Pruning;

// What the choice depends on, of the batch or of the block.
typedef struct BlockFacts {
    bool has_words, repeats_places, is_giant, has_tally;
} BlockFacts;

// Everything that the choice depends on.
typedef struct Situation {
    Params params;
    Pruning asked; // by the caller; the tests ask for PRUNE_ALWAYS, to prune sets that are too small to gain
    Capabilities backend;
    BlockFacts queries, members;
    bool runs_lie_apart; // so that the search for a point's nearest can pass over most runs
} Situation;

typedef enum ScanWay {
    SCAN_BY_LEVELS, // look each pair of points up in a level table, which has a row for each distinct place
    SCAN_BY_PLACE,  // keep each point's least chord, for sts without words
    SCAN_BY_CELLS,  // fill each pair's cell table in float32
} ScanWay;

typedef enum TightenWay {
    TIGHTEN_WITH_WORDS,
    TIGHTEN_BY_PLACE,
    TIGHTEN_BY_NEAR_RUNS, // find each point's nearest, which under a distance gives only a rough bound
    TIGHTEN_BY_CELLS,
    TIGHTEN_BY_REFINING, // take the float64 score as the bound; only without `tightens_long_pairs`
} TightenWay;

typedef enum RefineWay {
    REFINE_BY_PAIRS,  // work out the similarity of every pair of points
    REFINE_BY_CHORDS, // find each point's nearest, and work out only that similarity
    REFINE_BY_CELLS,  // work out the outcome of each pair's cell table in float64
} RefineWay;

typedef struct Strategy {
    ScanWay scan;
    TightenWay tighten;
    RefineWay refine;
    bool with_words; // false if no dot product of words can add to a score

    bool sifts_by_near_runs;   // TIGHTEN_BY_NEAR_RUNS comes before the tightening, and rules most pairs out
    bool sifts_while_refining; // refining does that itself, as it goes

    Pruning pruning;        // by groups, which only a scan by levels has
    bool bounds_by_patches; // in place of groups, for a giant query; only without `tightens_long_pairs`
    uint32_t spare_seeds;   // are refined besides k, because coarse bounds rank the pairs poorly
    bool skips_tightening;  // refining the survivors at once costs no more than tightening them first
    bool may_scan_instead;  // of tightening, if so many pairs survive that a scan looks quicker
} Strategy;

#ifndef __cplusplus
// Gathers the facts. `queries` is NULL for an estimate that is made before the queries are packed; they are
// then taken to be ordinary trajectories with words.
Situation situation_of(Capabilities backend, Params params, Pruning asked, const Block *queries,
                       const Block *block);

// The same for all the tracks that a search may match, before any is packed.
Situation rough_situation(Capabilities backend, Params params, Pruning asked, bool has_words,
                          bool repeats_places);

// This is a pure function of the situation.
Strategy choose_strategy(const Situation *situation);

// Tells whether summaries can bound the scores. They cannot where words count, which needs words on both
// sides.
static inline bool index_applies(Params params, bool both_have_words) {
    return is_distance(params.measure) || params.alpha == 1 || !both_have_words;
}

// How a search by the index goes from round to round.
typedef struct Pace {
    size_t spare_seeds; // the first round takes so many keys of each query besides k
    size_t growth;      // each round takes so many times the keys of the last
} Pace;

// This is a pure function too.
Pace choose_pace(Capabilities backend, Params params, Pruning asked);
#endif
