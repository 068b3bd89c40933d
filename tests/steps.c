#include "steps.h"

#include "pack/sketch.h"
#include "query/device/gpu_extras.h"
#include "support.h"

enum { STEP_QUERIES = 12, STEP_MEMBERS = 40, STEP_PAIRS = STEP_QUERIES * STEP_MEMBERS };

// A batch of queries against one block.
typedef struct Steps {
    Trial *trial;
    Backend *tested, *baseline;
    Block queries;
    const Block *block;
    Job job;
    KeyWindow open[STEP_QUERIES];
} Steps;

static double expected_score(const Steps *steps, uint32_t query, uint32_t track) {
    return steps->trial->scores
        .items[steps->queries.stat.trajectory[query] * steps->trial->set.tracks.count + track];
}

// Leaves each window's keys in ascending order. The slot after the last must stay untouched.
static void select_sorted(const Steps *steps, const KeyWindow *windows, size_t count, uint32_t limit,
                          U64s *keys, uint32_t *counts) {
    assert_ok(ARRAY_RESIZE(*keys, count * limit + 1, &test_error));
    keys->items[count * limit] = 12345;
    assert_ok(steps->tested->ops->select(steps->tested, &steps->job, windows, count, limit, keys->items,
                                         counts, &test_error));
    assert_int_equal(keys->items[count * limit], 12345);
    for (size_t w = 0; w < count; w++) {
        assert_in_range(counts[w], 0, limit);
        sort_u64(keys->items + w * limit, counts[w]);
    }
}

// `all` is every key of query 0.
static void check_a_window(const Steps *steps, const RankKey *all, uint32_t count) {
    KeyWindow window = {.own_track = NO_NUMBER, .floor = all[1], .ceiling = all[count - 2]};
    U64s some = {0};
    uint32_t selected = 0;
    select_sorted(steps, &window, 1, 3, &some, &selected);
    assert_int_equal(selected, 3);
    assert_memory_equal(some.items, all + count - 5, 3 * sizeof(RankKey));
    select_sorted(steps, &window, 1, count, &some, &selected);
    assert_int_equal(selected, count - 4);

    window.first_track = key_trajectory(all[2]);
    window.own_track = key_trajectory(all[3]);
    uint32_t partners = 0;
    for (size_t i = 2; i < count - 2; i++)
        partners += i != 3 && key_trajectory(all[i]) >= window.first_track;
    select_sorted(steps, &window, 1, count, &some, &selected);
    assert_int_equal(selected, partners);
    ARRAY_FREE(some);
}

// A bound must not be worse than its score, nor better by more than `looseness`; for metres, that is a share.
static void check_bound(const Steps *steps, uint32_t query, RankKey key, double looseness) {
    const Measure *measure = steps->job.measure;
    const uint32_t track = key_trajectory(key);
    const double expected = expected_score(steps, query, track);
    if (measure->traits.scale != TRAJDB_SCALE_METRES) {
        const double excess =
            key_grade(key) / 1e6 - (!is_distance(measure) ? expected : 1 - as_printed(expected));
        assert_near(excess, looseness / 2, looseness / 2 + 1e-7);
        return;
    }
    const double links = links_in_score(measure, steps->queries.stat.point_count[query],
                                        steps->trial->set.tracks.items[track].point_count);
    const double rounding_m = 4 * EARTH_RADIUS_M * steps->job.distance.chord_error * links;
    assert_in_range(key_grade(key), grade_of_metres((float)expected),
                    grade_of_metres((float)(expected * (1 - looseness) - rounding_m)));
}

// Returns what lies above 0.
static Survivors check_bounds_and_selection(const Steps *steps, double looseness) {
    const uint32_t count = steps->block->stat.count;
    uint32_t selected[STEP_QUERIES];
    U64s all = {0};
    Survivors above_zero = {0};
    select_sorted(steps, steps->open, steps->queries.stat.count, count + 1, &all, selected);
    for (uint32_t query = 0; query < steps->queries.stat.count; query++) {
        assert_int_equal(selected[query], count);
        for (size_t i = 0; i < count; i++) {
            const RankKey key = all.items[(size_t)query * (count + 1) + i];
            const uint32_t track = key_trajectory(key);
            if (key_grade(key) > 0) {
                above_zero.pairs++;
                above_zero.point_pairs += (uint64_t)steps->queries.stat.point_count[query] *
                                          steps->trial->set.tracks.items[track].point_count;
            }
            if (track != steps->queries.stat.trajectory[query])
                check_bound(steps, query, key, looseness);
        }
    }
    if (count >= 8)
        check_a_window(steps, all.items, count);
    ARRAY_FREE(all);
    return above_zero;
}

static void check_pruning(const Steps *steps, double looseness) {
    Backend *tested = steps->tested;
    // Where every pair is wanted, every bound is sharpened. The excess is then a coarse level for each half,
    // and what the rough root and the shorter series leave out.
    Job sharp = steps->job;
    sharp.wanted = steps->block->stat.count;
    assert_ok(tested->ops->bound(tested, &sharp, &test_error));
    const bool is_sharp = !steps->block->is_giant && !sharp.strategy.bounds_by_patches &&
                          steps->trial->params.max_dist_m < 1e6 && steps->queries.longest <= 4096;
    check_bounds_and_selection(steps, is_sharp ? looseness + 2 / COARSE_ONE + 0x1p-8 : 2);
    // Where no pair is of use, no bound is sharpened.
    uint32_t least_bounds[STEP_QUERIES];
    memset(least_bounds, UINT8_MAX, sizeof least_bounds);
    sharp.least_bounds = least_bounds;
    assert_ok(tested->ops->bound(tested, &sharp, &test_error));
    const Survivors expected = check_bounds_and_selection(steps, 2);
    Survivors found = {1, 1};
    assert_ok(tested->ops->collect(tested, &steps->job, steps->open, steps->queries.stat.count, &found,
                                   &test_error));
    assert_memory_equal(&found, &expected, sizeof found);
    if (found.pairs > 0)
        assert_ok(tested->ops->tighten(tested, &steps->job, found.pairs, &test_error));
    check_bounds_and_selection(steps, looseness);
}

static size_t list_pairs(const Steps *steps, Pair *pairs) {
    const StatInfoTable *members = &steps->block->stat;
    size_t count = 0;
    for (uint32_t query = 0; query < steps->queries.stat.count; query++)
        for (uint32_t member = 0; member < MIN(members->count, STEP_MEMBERS); member++)
            if (members->trajectory[member] != steps->queries.stat.trajectory[query])
                pairs[count++] = (Pair){query, member};
    return count;
}

static void check_tightening(const Steps *steps, Job job, const Pair *pairs, size_t count, double looseness) {
    uint32_t bounds[STEP_PAIRS];
    assert_ok(steps->tested->ops->tighten_listed(steps->tested, &job, pairs, count, bounds, &test_error));
    uint32_t least_bounds[STEP_QUERIES] = {0};
    for (size_t i = 0; i < count; i++) {
        check_bound(steps, pairs[i].query,
                    bound_key(bounds[i], steps->block->stat.trajectory[pairs[i].member]), looseness);
        least_bounds[pairs[i].query] = bounds[i];
    }
    // With the bound of its last pair as each query's least, a pair may be given up only if it falls short.
    uint32_t hasty[STEP_PAIRS];
    job.least_bounds = least_bounds;
    assert_ok(steps->tested->ops->tighten_listed(steps->tested, &job, pairs, count, hasty, &test_error));
    for (size_t i = 0; i < count; i++)
        if (hasty[i] >= least_bounds[pairs[i].query] || bounds[i] > least_bounds[pairs[i].query] + (1 << 12))
            check_bound(steps, pairs[i].query,
                        bound_key(hasty[i], steps->block->stat.trajectory[pairs[i].member]), 2);
}

// The ways of tightening that a search by the index may take, whatever this job's strategy says.
static void check_listed(const Steps *steps, double looseness) {
    Pair pairs[STEP_PAIRS];
    const size_t count = list_pairs(steps, pairs);
    Job job = steps->job;
    if (count == 0)
        return;
    check_tightening(steps, job, pairs, count, looseness);
    job.strategy.tighten = TIGHTEN_BY_NEAR_RUNS;
    if (is_distance(job.measure)
            ? !takes_the_worst(job.measure->recurrence) && !matches_a_part(job.measure->recurrence)
            : job.strategy.refine == REFINE_BY_CHORDS)
        check_tightening(steps, job, pairs, count, is_distance(job.measure) ? 2 : looseness);
}

static void check_refining(const Steps *steps) {
    const StatInfoTable *members = &steps->block->stat;
    Pair pairs[STEP_PAIRS] = {0};
    PairSums sums[STEP_PAIRS];
    PairSums baseline_sums[STEP_PAIRS];
    const size_t count = list_pairs(steps, pairs);
    memset(sums, 1, sizeof sums);
    memset(baseline_sums, 2, sizeof baseline_sums);
    assert_ok(steps->tested->ops->refine(steps->tested, &steps->job, pairs, count, sums, &test_error));
    assert_ok(
        steps->baseline->ops->refine(steps->baseline, &steps->job, pairs, count, baseline_sums, &test_error));
    assert_memory_equal(sums, baseline_sums, count * sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        const uint32_t track = members->trajectory[pairs[i].member];
        // Positions are good to a few nanometres, which counts against a tiny max_dist.
        const double slack =
            is_distance(steps->job.measure)
                ? trial_slack(steps->trial, steps->queries.stat.trajectory[pairs[i].query], track)
                : 1e-8 / steps->trial->params.max_dist_m;
        assert_near(exact_score(&steps->job, sums[i], &steps->queries, steps->block, pairs[i]),
                    expected_score(steps, pairs[i].query, track), 1e-10 + slack);
    }
}

void check_steps(Trial *trial, Backend *tested, Backend *baseline, double looseness) {
    Packed *packed = &trial->corpus.packed;
    Steps steps = {.trial = trial, .tested = tested, .baseline = baseline};
    for (uint32_t query = 0; query < STEP_QUERIES; query++)
        steps.open[query] = (KeyWindow){.query = query, .own_track = NO_NUMBER, .ceiling = UINT64_MAX};
    const BlockLimits limits = {
        STEP_QUERIES, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, false, packed->limits.giant_points};
    assert_ok(packer_take(&packed->packer, trial->queries.items, trial->queries.count, limits, &test_error));
    assert_ok(packer_pack(&packed->packer, trial->queries.items, tested->pool, &steps.queries, &test_error));
    assert_ok(sketch_runs(&steps.queries, tested->pool, &test_error));
    const Situation first =
        situation_of(tested->can, trial->params, PRUNE_ALWAYS, &steps.queries, packed->blocks.items);
    if (choose_strategy(&first).scan == SCAN_BY_LEVELS)
        assert_ok(sketch_groups(&steps.queries, tested->pool, &test_error));
    Backend *both[] = {tested, baseline};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        assert_ok(both[i]->ops->load(both[i], packed->blocks.items, packed->blocks.count, &test_error));
        assert_ok(both[i]->ops->set_queries(both[i], &steps.queries, &test_error));
    }
    for (size_t number = 0; number < packed->blocks.count; number++) {
        steps.block = &packed->blocks.items[number];
        if (steps.block->is_giant && steps.block->stat.trajectory[0] == steps.queries.stat.trajectory[0])
            continue; // a giant does not meet itself
        const Situation situation =
            situation_of(tested->can, trial->params, PRUNE_ALWAYS, &steps.queries, steps.block);
        steps.job = job_for(&situation, &steps.queries, steps.block, number);
        if (steps.job.strategy.scan == SCAN_BY_LEVELS)
            check_pruning(&steps, looseness);
        check_listed(&steps, looseness);
        for (; steps.job.kernel < backend_kernels(tested, steps.job.measure); steps.job.kernel++) {
            assert_ok(backend_scan(tested, &steps.job, &test_error));
            check_bounds_and_selection(&steps, looseness);
        }
        check_refining(&steps);
    }
    free(steps.queries.memory);
}
