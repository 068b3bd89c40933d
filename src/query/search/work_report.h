// What a search or a matrix did, for its statistics.
#pragma once

#include "query/device/job.h"

typedef enum CoarseBound {
    BOUND_NONE,
    BOUND_BY_GROUPS,
    BOUND_BY_SUMMARIES,
    BOUND_BY_NEAREST,
    BOUND_BY_PATCHES
} CoarseBound;

// The steps that one batch of queries took with one block. It always refines.
typedef struct StepsTaken {
    Strategy strategy;
    Kernel kernel;
    CoarseBound bound;
    bool sifted, tightened, scanned;
} StepsTaken;

// A zeroed report is empty and valid.
typedef struct WorkReport {
    uint64_t point_pairs_scored; // in the pairs of trajectories that pruning left

    // Strategies can differ from block to block, so the report keeps the steps of the largest piece of work.
    StepsTaken steps;
    uint64_t point_pairs_of_steps;
} WorkReport;

// Adds the work of one batch with one block: all its pairs of points, and the pairs that pruning left.
void work_report_add(WorkReport *report, StepsTaken steps, uint64_t point_pairs, uint64_t point_pairs_scored);

// The steps in words, such as "bound by groups, tighten with words, refine by pairs", or "none".
typedef struct StepsText {
    char text[128];
} StepsText;

StepsText work_report_steps(const WorkReport *report);
