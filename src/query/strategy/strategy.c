#include "query/strategy/strategy.h"

// The bounds of runs rank the pairs more poorly than the bounds of groups do.
enum { SPARE_SEEDS_FOR_GROUPS = 14, SPARE_SEEDS_FOR_RUNS = 40 };

// Past this, a max_dist nears the antipode, where chords hardly differ and cannot tell the nearest point.
#define LONGEST_RANGE_FOR_CHORDS_M (3 * EARTH_RADIUS_M)

static BlockFacts facts_of(const Block *block) {
    return (BlockFacts){.has_words = block->term_count > 0,
                        .repeats_places = block_repeats_places(block),
                        .is_giant = block->is_giant,
                        .has_tally = block->tally.slot_count > 0};
}

// Little is passed over if the longer tracks' runs overlap, or the others' balls take in much of them.
static double near_runs_cost(const Block *queries, const Block *block) {
    if (!queries->runs.is_in_order || !block->runs.is_in_order)
        return 1;
    const double float64_cost = 2.5;
    const double balls_cost = 0.1;
    const Block *longer = queries->longest > block->longest ? queries : block;
    const Block *shorter = longer == queries ? block : queries;
    const double visited = fmax(longer->runs.overlap, shorter->runs.usual_radius / longer->radius);
    return fmin(float64_cost * visited + balls_cost, 1);
}

Situation situation_of(Capabilities backend, Params params, Pruning asked, const Block *queries,
                       const Block *block) {
    return (Situation){.params = params,
                       .asked = asked,
                       .backend = backend,
                       .queries = queries ? facts_of(queries) : (BlockFacts){.has_words = true},
                       .members = facts_of(block),
                       .near_runs_cost = queries ? near_runs_cost(queries, block) : 1};
}

// A distance's coarse bound costs about a hundredth of its scan, and tightening all pairs costs no more than
// the scan. So pruning always pays.
static Strategy for_a_distance(const Situation *situation) {
    return (Strategy){.scan = SCAN_BY_CELLS,
                      .bound = BOUND_BY_RUNS_AND_ENDS,
                      .tighten = TIGHTEN_BY_CELLS,
                      .refine = REFINE_BY_CELLS,
                      .pruning = situation->asked == PRUNE_NEVER ? PRUNE_NEVER : PRUNE_ALWAYS,
                      .spare_seeds = SPARE_SEEDS_FOR_RUNS,
                      .long_pair_cost = 1};
}

static Strategy for_a_similarity(const Situation *situation) {
    const BlockFacts queries = situation->queries;
    const BlockFacts members = situation->members;
    const bool with_words = situation->params.alpha < 1 && queries.has_words && members.has_words;
    const bool by_levels = with_words || members.repeats_places;
    const bool by_chords = !with_words && situation->params.max_dist_m <= LONGEST_RANGE_FOR_CHORDS_M;
    const bool passes_over_runs = by_chords && situation->near_runs_cost < 1;

    // The float64 kernels of every back end know tallies, share out a pair, and pass over far runs.
    const bool refining_is_quicker = queries.has_tally ||
                                     (by_levels && (members.is_giant || queries.is_giant)) ||
                                     (passes_over_runs && situation->survivors_are_long);
    const TightenWay in_float32 = with_words ? TIGHTEN_WITH_WORDS : TIGHTEN_BY_PLACE;
    const bool skips_tightening = members.is_giant && (by_levels || passes_over_runs);
    // One giant is little to bound, and its outcome says nothing about the other blocks.
    const bool always_prunes = members.is_giant && situation->asked != PRUNE_NEVER;
    return (Strategy){.scan = by_levels ? SCAN_BY_LEVELS : SCAN_BY_PLACE,
                      .bound = by_levels ? BOUND_BY_GROUPS : BOUND_BY_RUNS,
                      .tighten = refining_is_quicker && !situation->backend.tightens_long_pairs
                                     ? TIGHTEN_BY_REFINING
                                     : in_float32,
                      .refine = by_chords ? REFINE_BY_CHORDS : REFINE_BY_PAIRS,
                      .with_words = with_words,
                      .pruning = always_prunes ? PRUNE_ALWAYS : situation->asked,
                      .spare_seeds = by_levels ? SPARE_SEEDS_FOR_GROUPS : SPARE_SEEDS_FOR_RUNS,
                      .skips_tightening = skips_tightening,
                      .may_scan_instead = !skips_tightening,
                      .long_pair_cost = passes_over_runs ? situation->near_runs_cost : 1};
}

Strategy choose_strategy(const Situation *situation) {
    Strategy strategy =
        is_distance(situation->params.measure) ? for_a_distance(situation) : for_a_similarity(situation);
    // With no spare seeds and no scan, even a small set is really pruned.
    if (situation->asked == PRUNE_ALWAYS) {
        strategy.spare_seeds = 0;
        strategy.may_scan_instead = false;
    }
    return strategy;
}
