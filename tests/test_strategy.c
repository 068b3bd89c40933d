// The choices that affect only the time, each as a table of situations.
#include "query/device/backend.h"
#include "query/search/work_report.h"
#include "query/strategy/giants.h"
#include "support.h"

#define STS(weight, metres) .params = {.measure = &MEASURE_STS, .alpha = (weight), .max_dist_m = (metres)}
#define WORDS .has_words = true
#define ON_A_GPU .backend.tightens_long_pairs = true
#define RUNS_OVERLAP .runs_lie_apart = false
#define RUNS_APART .runs_lie_apart = true

typedef struct Case {
    Situation situation;
    const char *steps; // as if it took every step
    Pruning pruning;
    bool skips_tightening;
} Case;

#define BY_LEVELS(tighten, refine) "tighten " tighten ", scan by levels, refine by " refine
#define BY_PLACE(tighten, refine) "tighten " tighten ", scan by place, refine by " refine
#define BY_CELLS "tighten by cells, scan by cells, refine by cells"
#define THRIFTY .backend.refines_thriftily = true

static const Case CASES[] = {
    // Words count only if both sides have some, and alpha leaves them a weight.
    {{STS(0.5, 1e3), .queries = {WORDS}, .members = {WORDS}, RUNS_APART},
     BY_LEVELS("with words", "pairs"),
     PRUNE_IF_FASTER,
     false},
    {{STS(1, 1e3), .queries = {WORDS}, .members = {WORDS}},
     BY_PLACE("by place", "chords"),
     PRUNE_NEVER,
     false},
    {{STS(0.5, 1e3), .members = {WORDS}}, BY_PLACE("by place", "chords"), PRUNE_NEVER, false},
    {{STS(0.5, 1e3), .queries = {WORDS}}, BY_PLACE("by place", "chords"), PRUNE_NEVER, false},
    // Only the members' places have rows in a level table.
    {{STS(1, 1e3), .members.repeats_places = true}, BY_LEVELS("by place", "chords"), PRUNE_IF_FASTER, false},
    {{STS(1, 1e3), .queries.repeats_places = true}, BY_PLACE("by place", "chords"), PRUNE_NEVER, false},
    // Chords cannot tell the nearest point near the antipode, and so no run can be passed over.
    {{STS(1, 1e3), RUNS_APART}, BY_PLACE("by near runs", "chords"), PRUNE_NEVER, false},
    {{STS(1, 1e3), RUNS_APART, THRIFTY}, BY_PLACE("by near runs", "chords"), PRUNE_NEVER, true},
    {{STS(1, 3e7), RUNS_APART}, BY_PLACE("by place", "pairs"), PRUNE_NEVER, false},
    {{STS(1, 1e3), .queries.is_giant = true, RUNS_APART, THRIFTY},
     BY_PLACE("by near runs", "chords"),
     PRUNE_NEVER,
     true},
    // The CPU tightens by refining where only its float64 kernels are quick.
    {{STS(1, 1e3), .queries.is_giant = true, RUNS_APART},
     BY_PLACE("by refining", "chords"),
     PRUNE_NEVER,
     false},
    {{STS(1, 1e3), .queries.is_giant = true, RUNS_APART, ON_A_GPU},
     BY_PLACE("by near runs", "chords"),
     PRUNE_NEVER,
     false},
    {{STS(1, 1e3), .queries = {.is_giant = true, .has_tally = true}},
     BY_PLACE("by refining", "chords"),
     PRUNE_NEVER,
     false},
    {{STS(0.5, 1e3), .queries = {WORDS, .is_giant = true, .has_tally = true}, .members = {WORDS}},
     BY_LEVELS("by refining", "pairs"),
     PRUNE_IF_FASTER,
     false},
    // It always bounds a giant query of distinct points with words, by patches.
    {{STS(0.5, 1e3), .queries = {WORDS, .is_giant = true}, .members = {WORDS}},
     BY_LEVELS("with words", "pairs"),
     PRUNE_ALWAYS,
     false},
    {{STS(0.5, 1e3), .queries = {WORDS, .is_giant = true}, .members = {WORDS}, ON_A_GPU},
     BY_LEVELS("with words", "pairs"),
     PRUNE_IF_FASTER,
     false},
    // A stored giant is always bounded, and is refined at once unless its float32 kernel is the quicker.
    {{STS(0.5, 1e3), .queries = {WORDS}, .members = {WORDS, .is_giant = true}, ON_A_GPU},
     BY_LEVELS("with words", "pairs"),
     PRUNE_ALWAYS,
     true},
    {{STS(0.5, 1e3), .asked = PRUNE_NEVER, .queries = {WORDS}, .members = {WORDS, .is_giant = true},
      ON_A_GPU},
     BY_LEVELS("with words", "pairs"),
     PRUNE_NEVER,
     true},
    {{STS(1, 1e3), .members.is_giant = true, RUNS_APART, ON_A_GPU},
     BY_PLACE("by near runs", "chords"),
     PRUNE_NEVER,
     true},
    {{STS(1, 1e3), .members.is_giant = true, RUNS_OVERLAP},
     BY_PLACE("by place", "chords"),
     PRUNE_NEVER,
     false},
    // A distance that one pair of points decides is refined at once, where that skips most of its cell table.
    {{.params.measure = &MEASURE_FRECHET, RUNS_APART, THRIFTY}, BY_CELLS, PRUNE_NEVER, true},
    {{.params.measure = &MEASURE_HAUSDORFF, RUNS_APART}, BY_CELLS, PRUNE_NEVER, false},
    // The other distances are sifted first, where far runs can be passed over.
    {{.params.measure = &MEASURE_DTW, RUNS_APART}, "sift by near runs, " BY_CELLS, PRUNE_NEVER, false},
    {{.params.measure = &MEASURE_LCSS, RUNS_APART, THRIFTY},
     "sift by near runs, " BY_CELLS,
     PRUNE_NEVER,
     false},
    {{.params.measure = &MEASURE_DTW, RUNS_APART, THRIFTY}, BY_CELLS, PRUNE_NEVER, true},
    {{.params.measure = &MEASURE_EDR, RUNS_OVERLAP, THRIFTY}, BY_CELLS, PRUNE_NEVER, false},
};

static void each_situation_gets_its_strategy(void **state) {
    (void)state;
    for (const Case *test = CASES; test < CASES + COUNT_OF(CASES); test++) {
        const Strategy strategy = choose_strategy(&test->situation);
        WorkReport report = {0};
        work_report_add(
            &report,
            (StepsTaken){strategy, KERNEL_FUSED, BOUND_NONE, strategy.sifts_by_near_runs, true, true}, 1, 1);
        const StepsText steps = work_report_steps(&report);
        if (strcmp(steps.text, test->steps) != 0 || strategy.pruning != test->pruning ||
            strategy.skips_tightening != test->skips_tightening)
            fail_msg("case %td: %s; pruning %d; skips tightening %d", test - CASES, steps.text,
                     strategy.pruning, strategy.skips_tightening);
    }
}

static void pruning_that_is_demanded_has_no_spare_seeds_and_never_scans(void **state) {
    (void)state;
    Situation situation = {STS(1, 1e3), RUNS_OVERLAP};
    assert_true(choose_strategy(&situation).spare_seeds > 0 && choose_strategy(&situation).may_scan_instead);
    situation.asked = PRUNE_ALWAYS;
    assert_false(choose_strategy(&situation).spare_seeds > 0 || choose_strategy(&situation).may_scan_instead);
}

static void the_rule_for_giants(void **state) {
    (void)state;
    static const struct {
        LongTracks long_tracks;
        const Measure *measure;
        GiantRule rule;
    } RULES[] = {
        {{0, 0, 0}, &MEASURE_STS, {0, 65536}},
        {{3, 20000, 20000}, &MEASURE_STS, {20000, 20000}},
        {{1, 500000, 500000}, &MEASURE_STS, {500000, 65536}},
        {{0, 0, 0}, &MEASURE_DTW, {0, 0}},
        {{1, 20000, 20000}, &MEASURE_DTW, {20000, 20000}},
        {{2, 20000, 20000}, &MEASURE_DTW, {0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        const GiantRule rule = giant_rule(RULES[i].long_tracks, RULES[i].measure);
        assert_int_equal(rule.stored_points, RULES[i].rule.stored_points);
        assert_int_equal(rule.query_points, RULES[i].rule.query_points);
    }
}

static void a_report_keeps_the_steps_of_the_largest_work(void **state) {
    (void)state;
    WorkReport report = {0};
    assert_string_equal(work_report_steps(&report).text, "none");
    work_report_add(&report, (StepsTaken){.bound = BOUND_BY_GROUPS}, 10, 1);
    work_report_add(&report, (StepsTaken){.kernel = KERNEL_SPARSE, .scanned = true}, 30, 30);
    work_report_add(&report, (StepsTaken){.bound = BOUND_BY_GROUPS}, 20, 2);
    assert_string_equal(work_report_steps(&report).text, "scan by sparse, refine by pairs");
    assert_int_equal(report.point_pairs_scored, 33);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_situation_gets_its_strategy),
        cmocka_unit_test(pruning_that_is_demanded_has_no_spare_seeds_and_never_scans),
        cmocka_unit_test(the_rule_for_giants),
        cmocka_unit_test(a_report_keeps_the_steps_of_the_largest_work)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
