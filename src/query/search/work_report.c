#include "query/search/work_report.h"

#include <stdio.h>

void work_report_add(WorkReport *report, StepsTaken steps, uint64_t point_pairs,
                     uint64_t point_pairs_scored) {
    report->point_pairs_scored += point_pairs_scored;
    if (point_pairs > report->point_pairs_of_steps) {
        report->steps = steps;
        report->point_pairs_of_steps = point_pairs;
    }
}

static void add_step(StepsText *steps, const char *step, const char *way) {
    const size_t length = strlen(steps->text);
    (void)snprintf(steps->text + length, sizeof steps->text - length, "%s%s %s", length > 0 ? ", " : "", step,
                   way);
}

StepsText work_report_steps(const WorkReport *report) {
    static const char *const BOUNDS[] = {[BOUND_BY_GROUPS] = "groups",
                                         [BOUND_BY_SUMMARIES] = "summaries",
                                         [BOUND_BY_NEAREST] = "nearest tables",
                                         [BOUND_BY_PATCHES] = "patches"};
    static const char *const TIGHTENINGS[] = {[TIGHTEN_WITH_WORDS] = "with words",
                                              [TIGHTEN_BY_PLACE] = "by place",
                                              [TIGHTEN_BY_NEAR_RUNS] = "by near runs",
                                              [TIGHTEN_BY_CELLS] = "by cells",
                                              [TIGHTEN_BY_REFINING] = "by refining"};
    static const char *const SCANS[] = {
        [SCAN_BY_LEVELS] = "levels", [SCAN_BY_PLACE] = "place", [SCAN_BY_CELLS] = "cells"};
    static const char *const REFININGS[] = {
        [REFINE_BY_PAIRS] = "pairs", [REFINE_BY_CHORDS] = "chords", [REFINE_BY_CELLS] = "cells"};
    if (report->point_pairs_of_steps == 0)
        return (StepsText){"none"};
    const StepsTaken *taken = &report->steps;
    StepsText steps = {""};
    if (taken->bound != BOUND_NONE)
        add_step(&steps, "bound by", BOUNDS[taken->bound]);
    if (taken->sifted)
        add_step(&steps, "sift", TIGHTENINGS[TIGHTEN_BY_NEAR_RUNS]);
    if (taken->tightened)
        add_step(&steps, "tighten", TIGHTENINGS[taken->strategy.tighten]);
    if (taken->scanned)
        add_step(&steps, "scan by",
                 taken->kernel == KERNEL_FUSED ? SCANS[taken->strategy.scan] : kernel_name(taken->kernel));
    add_step(&steps, "refine by", REFININGS[taken->strategy.refine]);
    return steps;
}
