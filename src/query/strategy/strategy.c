#include "query/strategy/strategy.h"

enum { SPARE_SEEDS_FOR_GROUPS = 8, SPARE_SEEDS_FOR_PATCHES = 20, SPARE_SEEDS_FOR_BOXES = 14 };

// Finding the nearest points run by run pays if at most this share of the runs is visited.
#define MOST_VISITED_SHARE 0.36

// Past this, a max_dist nears the antipode, where chords hardly differ and cannot tell the nearest point.
#define LONGEST_RANGE_FOR_CHORDS_M (3 * EARTH_RADIUS_M)

static BlockFacts facts_of(const Block *block) {
    return (BlockFacts){.has_words = block->term_count > 0,
                        .repeats_places = block_repeats_places(block),
                        .is_giant = block->is_giant,
                        .has_tally = block->tally.slot_count > 0};
}

// Little is passed over if the longer tracks' runs overlap, or the others' balls take in much of them.
static bool runs_lie_apart(const Block *queries, const Block *block) {
    if (!queries->runs.is_in_order || !block->runs.is_in_order)
        return false;
    const Block *longer = queries->longest > block->longest ? queries : block;
    const Block *shorter = longer == queries ? block : queries;
    return fmax(longer->runs.overlap, shorter->runs.usual_radius / longer->radius) < MOST_VISITED_SHARE;
}

Situation situation_of(Capabilities backend, Params params, Pruning asked, const Block *queries,
                       const Block *block) {
    return (Situation){.params = params,
                       .asked = asked,
                       .backend = backend,
                       .queries = queries ? facts_of(queries) : (BlockFacts){.has_words = true},
                       .members = facts_of(block),
                       .runs_lie_apart = queries && runs_lie_apart(queries, block)};
}

Situation rough_situation(Capabilities backend, Params params, Pruning asked, bool has_words,
                          bool repeats_places) {
    return (Situation){.params = params,
                       .asked = asked,
                       .backend = backend,
                       .queries.has_words = has_words,
                       .members = {.has_words = has_words, .repeats_places = repeats_places}};
}

static Strategy for_a_distance(const Situation *situation) {
    const Recurrence recurrence = situation->params.measure->recurrence;
    // Losses and the thrifty shortcuts assume that every point of both sides counts.
    const bool takes_both_whole = !matches_a_part(recurrence);
    const bool is_thrifty = takes_both_whole && situation->backend.refines_thriftily;
    const bool losses_help = takes_both_whole && !takes_the_worst(recurrence) && situation->runs_lie_apart;
    const bool sifts_itself = losses_help && is_thrifty && pairs_the_ends(recurrence);
    return (Strategy){.scan = SCAN_BY_CELLS,
                      .tighten = TIGHTEN_BY_CELLS,
                      .refine = REFINE_BY_CELLS,
                      .sifts_by_near_runs = losses_help && !sifts_itself,
                      .sifts_while_refining = sifts_itself,
                      .pruning = PRUNE_NEVER,
                      .skips_tightening = sifts_itself || (takes_the_worst(recurrence) && is_thrifty)};
}

static Strategy for_a_similarity(const Situation *situation) {
    const BlockFacts queries = situation->queries;
    const BlockFacts members = situation->members;
    const bool with_words = situation->params.alpha < 1 && queries.has_words && members.has_words;
    const bool by_levels = with_words || members.repeats_places;
    const bool by_chords = !with_words && situation->params.max_dist_m <= LONGEST_RANGE_FOR_CHORDS_M;
    const bool passes_over_runs = by_chords && situation->runs_lie_apart;

    // Even a bound by groups takes the CPU minutes for millions of distinct points.
    const bool by_patches =
        with_words && queries.is_giant && !queries.has_tally && !situation->backend.tightens_long_pairs;

    // The float64 kernels of every back end know tallies, share out a pair, and pass over far runs. But a
    // giant query has many pairs, of which patches or sifting rule out most.
    const bool can_sift = passes_over_runs && situation->backend.refines_thriftily;
    const bool refining_is_quicker =
        queries.has_tally || ((by_levels || passes_over_runs) &&
                              (members.is_giant || (queries.is_giant && !by_patches && !can_sift)));
    const TightenWay quickest = with_words         ? TIGHTEN_WITH_WORDS
                                : passes_over_runs ? TIGHTEN_BY_NEAR_RUNS
                                                   : TIGHTEN_BY_PLACE;
    const bool sifts_itself = can_sift && !refining_is_quicker;
    const bool skips_tightening = members.is_giant && (by_levels || passes_over_runs);
    // One giant is little to bound, and its outcome says nothing about the other blocks. Patches cost
    // next to nothing beside a scan.
    const bool always_prunes = (members.is_giant || by_patches) && situation->asked != PRUNE_NEVER;
    return (Strategy){.scan = by_levels ? SCAN_BY_LEVELS : SCAN_BY_PLACE,
                      .tighten = refining_is_quicker && !situation->backend.tightens_long_pairs
                                     ? TIGHTEN_BY_REFINING
                                     : quickest,
                      .refine = by_chords ? REFINE_BY_CHORDS : REFINE_BY_PAIRS,
                      .with_words = with_words,
                      .sifts_while_refining = sifts_itself,
                      .pruning = !by_levels      ? PRUNE_NEVER
                                 : always_prunes ? PRUNE_ALWAYS
                                                 : situation->asked,
                      .bounds_by_patches = by_patches,
                      .spare_seeds = by_patches ? SPARE_SEEDS_FOR_PATCHES : SPARE_SEEDS_FOR_GROUPS,
                      .skips_tightening = skips_tightening || (sifts_itself && !by_levels),
                      .may_scan_instead = !skips_tightening};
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

// Outlines rank the pairs well where one pair of points decides the score, and boxes less well. A round costs
// the host's threads next to nothing, so they take many small rounds, between which the floors rise.
Pace choose_pace(Capabilities backend, Params params, Pruning asked) {
    const bool is_one_cost = is_distance(params.measure) && goes_by_outlines(params.measure->recurrence);
    if (asked == PRUNE_ALWAYS)
        return (Pace){0, 2};
    return (Pace){.spare_seeds = is_one_cost ? 0 : SPARE_SEEDS_FOR_BOXES,
                  .growth = backend.uses_host_threads ? 2 : 4};
}
