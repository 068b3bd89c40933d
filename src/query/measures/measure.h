// A measure says how alike two trajectories are. Each measure is one file in this folder and one row of
// EACH_MEASURE. docs/measure.md defines them, and docs/internals/recipes.md shows how to add another.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/error.h"
#include "query/measures/recurrence.h"

// The rows are in the order in which users see the measures, and the first is the default.
// clang-format off
#define EACH_MEASURE(row) \
    row(MEASURE_STS) \
    row(MEASURE_HAUSDORFF) \
    row(MEASURE_FRECHET) \
    row(MEASURE_DTW) \
    row(MEASURE_DTW_MEAN) \
    row(MEASURE_LCSS) \
    row(MEASURE_EDR)
// clang-format on

typedef struct Measure Measure;
typedef struct Reference Reference;
typedef struct Sequence Sequence;

// Which way the query is read. With DIRECTION_EITHER the better score counts, and DIRECTION_SAME wins a tie.
typedef enum Direction { DIRECTION_SAME, DIRECTION_OPPOSITE, DIRECTION_EITHER } Direction;

// Finds the direction with this name, in any case of letters. A NULL name stands for DIRECTION_SAME.
Status direction_named(const char *name, Direction *direction, Error *error);

const char *direction_name(Direction direction);

// A measure with the values of its parameters. A measure ignores the values that it does not list.
typedef struct Params {
    const Measure *measure;
    double alpha, max_dist_m, eps_m;
    Direction direction; // always DIRECTION_SAME unless the measure is ordered
} Params;

static inline unsigned scores_per_pair(Params params) {
    return params.direction == DIRECTION_EITHER ? 2 : 1;
}

struct Measure {
    trajdb_measure traits;

    // Scores two tracks as a textbook would, slowly. The tests and the self-test hold the back ends to it.
    Status (*reference)(const Reference *reference, Params params, Sequence a, Sequence b, double *score,
                        Error *error);

    // The rest describes a distance, which is any measure whose scale is not TRAJDB_SCALE_SIMILARITY.
    Recurrence recurrence; // by which the kernels fill its cell table
    Divisor divisor;       // what `score` divides by, so that bounds can do the same
    // Turns the float64 outcome of a cell table into the score. There are no fewer rows than columns.
    double (*score)(double outcome, double rows, double columns);
    // The same measure from the whole query to the best stretch of the other track, or NULL if it has none.
    const Measure *to_part;
};

#define DECLARE_MEASURE(measure) extern const Measure measure;
EACH_MEASURE(DECLARE_MEASURE)

#define INDEX_OF_MEASURE(measure) measure##_INDEX,
enum { EACH_MEASURE(INDEX_OF_MEASURE) MEASURE_COUNT };

extern const Measure *const MEASURES[MEASURE_COUNT];

// Finds the measure with this name, in any case of letters. A NULL name stands for the default measure.
Status measure_named(const char *name, const Measure **measure, Error *error);

// Names the measures that use a parameter, or all of them if `parameter` is NULL, as in "lcss and edr".
typedef struct MeasureNames {
    char text[256];
} MeasureNames;

MeasureNames measures_using(const char *parameter);

static inline bool measure_uses(const Measure *measure, const char *parameter) {
    return trajdb_measure_uses(&measure->traits, parameter);
}

// Fails unless the threshold lies on the measure's scale.
Status check_threshold(const Measure *measure, double threshold, Error *error);

static inline bool is_distance(const Measure *measure) {
    return measure->traits.scale != TRAJDB_SCALE_SIMILARITY;
}

// A merit is a score turned so that larger is better: a similarity is its own merit, and a distance of 30 m
// has the merit -30. The same turn takes a merit back to its score.
static inline double merit_of(const Measure *measure, double score) {
    return is_distance(measure) ? 0 - score : score;
}

static inline double worst_merit(const Measure *measure) {
    switch (measure->traits.scale) {
    case TRAJDB_SCALE_SIMILARITY:
        return 0;
    case TRAJDB_SCALE_METRES:
        return -HUGE_VAL;
    case TRAJDB_SCALE_SHARE:
        return -1;
    }
    __builtin_unreachable();
}
