// A track set with its reference scores, against which a back end's rankings are checked.
#pragma once

#include "query/search/topk.h"

// Printing moves a score by up to half a millionth. The rest is for float64, which holds a position to a few
// nanometres: that shows only against a max_dist of centimetres. It is never more than one printed digit.
static inline double trial_tolerance(Params params) {
    return is_distance(params.measure) ? 0.5e-6 + 1e-9
                                       : fmin(0.5e-6 + fmax(1e-9, 4e-9 / params.max_dist_m), 1e-6);
}

// The caller fills `set` and `params`, sets `use_idf` and zeroes the rest.
typedef struct Trial {
    TrackSet set;
    Params params;
    bool use_idf;

    F64s scores;  // [a][b]; 0 where a is b, except under DIRECTION_OPPOSITE
    U32s queries; // every track in order, unless the caller cuts it short
    Vocabulary vocabulary;
    Corpus corpus; // with every track packed
} Trial;

// Computes the reference scores and packs the set.
Status trial_prepare(Trial *trial, BlockLimits limits, Pool *pool, Error *error);

static inline QueryList trial_queries(Trial *trial) {
    return (QueryList){&trial->corpus.packed.packer, trial->queries.items, trial->queries.count,
                       trial->corpus.packed.limits.giant_points, false};
}

// If every link between two points were a metre too long, a score in metres would be at most so many too
// large.
double links_in_score(const Measure *measure, uint32_t points, uint32_t other_points);

// For a score in metres, what those nanometres and the rounding of a sum can add up to. Otherwise 0.
double trial_slack(const Trial *trial, size_t a, size_t b);

// How far, beyond the slack, the matches of `query` are from the reference's: the largest error of a score,
// or the most by which a track that was left out beats the last. Infinite if their number, their order or a
// tie is wrong.
double trial_deviation(const Trial *trial, size_t query, uint64_t k, const Match *matches, size_t count);

// Loads the back end, asks it for the top k of each query, and gives the worst deviation.
Status trial_run(Trial *trial, Backend *backend, Method method, uint64_t k, double *deviation, Error *error);

void trial_free(Trial *trial);
