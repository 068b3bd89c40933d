// The measures and their parameters. docs/measure.md defines them.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/error.h"

typedef enum Measure {
    MEASURE_STS,
    MEASURE_HAUSDORFF,
    MEASURE_FRECHET,
    MEASURE_DTW,
    MEASURE_LCSS,
    MEASURE_EDR,
    MEASURE_COUNT,
} Measure;

// Applies a macro to each measure but sts, for a switch that compiles a kernel for each.
#define EACH_DISTANCE(apply)                                                                                 \
    apply(MEASURE_HAUSDORFF) apply(MEASURE_FRECHET) apply(MEASURE_DTW) apply(MEASURE_LCSS) apply(MEASURE_EDR)

typedef enum Scale {
    SCALE_SIMILARITY, // from 0 to 2; larger is closer
    SCALE_METRES,
    SCALE_SHARE, // from 0 to 1, of points that do not match within eps
} Scale;

typedef struct MeasureFacts {
    const char *name;
    Scale scale;
} MeasureFacts;

static inline MeasureFacts measure_facts(Measure measure) {
    static const MeasureFacts FACTS[MEASURE_COUNT] = {
        {"sts", SCALE_SIMILARITY}, {"hausdorff", SCALE_METRES}, {"frechet", SCALE_METRES},
        {"dtw", SCALE_METRES},     {"lcss", SCALE_SHARE},       {"edr", SCALE_SHARE},
    };
    return FACTS[measure];
}

#define MEASURE_NAMES "sts, hausdorff, frechet, dtw, lcss and edr"

// NULL names sts.
Status measure_named(const char *name, Measure *measure, Error *error);

Status check_threshold(Measure measure, double threshold, Error *error);

typedef struct Params {
    Measure measure;
    double alpha, max_dist_m; // of sts
    double eps_m;             // of lcss and edr
} Params;

static inline bool is_distance(Measure measure) {
    return measure != MEASURE_STS;
}

// A merit is a score turned so that larger is better. The same turn takes a merit back to its score.
static inline double merit_of(Measure measure, double score) {
    return is_distance(measure) ? 0 - score : score;
}

static inline double worst_merit(Measure measure) {
    const Scale scale = measure_facts(measure).scale;
    return scale == SCALE_SIMILARITY ? 0 : scale == SCALE_SHARE ? -1 : -HUGE_VAL;
}
