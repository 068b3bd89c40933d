// The choices that affect only the time, each as a table of situations.
#include "query/device/backend.h"
#include "query/search/work_report.h"
#include "query/strategy/giants.h"
#include "support.h"

#define STS(weight, metres) .params = {.measure = &MEASURE_STS, .alpha = (weight), .max_dist_m = (metres)}
#define WORDS .has_words = true
#define ON_A_GPU .backend.tightens_long_pairs = true
#define RUNS_OVERLAP .near_runs_cost = 1
#define RUNS_APART .near_runs_cost = 0.2

typedef struct Case {
    Situation situation;
    const char *steps; // as if it bounded, tightened and scanned
    Pruning pruning;
    bool skips_tightening;
} Case;

#define BY_GROUPS(tighten, refine) "bound by groups, tighten " tighten ", scan by levels, refine by " refine
#define BY_RUNS(tighten, refine) "bound by runs, tighten " tighten ", scan by place, refine by " refine
#define BY_CELLS "bound by runs and ends, tighten by cells, scan by cells, refine by cells"

static const Case CASES[] = {
    // Words count only if both sides have some, and alpha leaves them a weight.
    {{STS(0.5, 1e3), .queries = {WORDS}, .members = {WORDS}, RUNS_OVERLAP},
     .steps = BY_GROUPS("with words", "pairs")},
    {{STS(1, 1e3), .queries = {WORDS}, .members = {WORDS}, RUNS_OVERLAP},
     .steps = BY_RUNS("by place", "chords")},
    {{STS(0.5, 1e3), .members = {WORDS}, RUNS_OVERLAP}, .steps = BY_RUNS("by place", "chords")},
    {{STS(0.5, 1e3), .queries = {WORDS}, RUNS_OVERLAP}, .steps = BY_RUNS("by place", "chords")},
    // Only the members' places have rows in a level table.
    {{STS(1, 1e3), .members.repeats_places = true, RUNS_OVERLAP}, .steps = BY_GROUPS("by place", "chords")},
    {{STS(1, 1e3), .queries.repeats_places = true, RUNS_OVERLAP}, .steps = BY_RUNS("by place", "chords")},
    // Chords cannot tell the nearest point near the antipode, and so no run can be passed over.
    {{STS(1, 3e7), RUNS_APART, .survivors_are_long = true}, .steps = BY_RUNS("by place", "pairs")},
    // The CPU tightens by refining where only its float64 kernels are quick.
    {{STS(1, 1e3), RUNS_APART, .survivors_are_long = true}, .steps = BY_RUNS("by refining", "chords")},
    {{STS(1, 1e3), RUNS_APART, .survivors_are_long = true, ON_A_GPU}, .steps = BY_RUNS("by place", "chords")},
    {{STS(1, 1e3), RUNS_APART}, .steps = BY_RUNS("by place", "chords")},
    {{STS(1, 1e3), RUNS_OVERLAP, .survivors_are_long = true}, .steps = BY_RUNS("by place", "chords")},
    {{STS(1, 1e3), .queries = {.is_giant = true, .has_tally = true}, RUNS_OVERLAP},
     .steps = BY_RUNS("by refining", "chords")},
    {{STS(0.5, 1e3), .queries = {WORDS, .is_giant = true}, .members = {WORDS}, RUNS_OVERLAP},
     .steps = BY_GROUPS("by refining", "pairs")},
    // A stored giant is always bounded, and is refined at once unless its float32 kernel is the quicker.
    {{STS(0.5, 1e3), .queries = {WORDS}, .members = {WORDS, .is_giant = true}, RUNS_OVERLAP, ON_A_GPU},
     BY_GROUPS("with words", "pairs"),
     PRUNE_ALWAYS,
     true},
    {{STS(1, 1e3), .members.is_giant = true, RUNS_APART}, BY_RUNS("by place", "chords"), PRUNE_ALWAYS, true},
    {{STS(1, 1e3), .members.is_giant = true, RUNS_OVERLAP},
     BY_RUNS("by place", "chords"),
     PRUNE_ALWAYS,
     false},
    {{STS(1, 1e3), .asked = PRUNE_NEVER, .members.is_giant = true, RUNS_OVERLAP},
     BY_RUNS("by place", "chords"),
     PRUNE_NEVER,
     false},
    // A distance is pruned unless that is forbidden, whatever the data.
    {{.params.measure = &MEASURE_FRECHET, .queries = {WORDS}, .members = {WORDS, .is_giant = true}},
     BY_CELLS,
     PRUNE_ALWAYS,
     false},
    {{.params.measure = &MEASURE_EDR, .asked = PRUNE_NEVER}, BY_CELLS, PRUNE_NEVER, false},
};

static void each_situation_gets_its_strategy(void **state) {
    (void)state;
    for (const Case *test = CASES; test < CASES + COUNT_OF(CASES); test++) {
        const Strategy strategy = choose_strategy(&test->situation);
        WorkReport report = {0};
        work_report_add(&report, (StepsTaken){strategy, KERNEL_FUSED, true, true, true}, 1, 1);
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
        {{0, 0}, &MEASURE_STS, {0, 65536}},           {{3, 20000}, &MEASURE_STS, {20000, 20000}},
        {{1, 500000}, &MEASURE_STS, {500000, 65536}}, {{0, 0}, &MEASURE_DTW, {0, 0}},
        {{1, 20000}, &MEASURE_DTW, {20000, 20000}},   {{2, 20000}, &MEASURE_DTW, {0, 0}},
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
    work_report_add(&report, (StepsTaken){.bounded = true}, 10, 1);
    work_report_add(&report, (StepsTaken){.kernel = KERNEL_SPARSE, .scanned = true}, 30, 30);
    work_report_add(&report, (StepsTaken){.bounded = true}, 20, 2);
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
