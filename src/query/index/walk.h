// A walk of the index finds the tracks whose summaries have the best keys for one query. It always runs on
// the host.
#pragma once

#include "query/arithmetic/window.h"
#include "query/index/tree.h"
#include "query/measures/measure.h"

typedef struct Walk {
    // The caller sets these.
    const Index *index;
    const TrackSet *set;
    const uint32_t *summary_track; // the track that each summary stands for, or NO_NUMBER if it is masked
    Params params;                 // under sts, the keys hold only if words add nothing to the scores
    const Summary *query;
    Direction facing; // DIRECTION_OPPOSITE for the reversed query
    KeyWindow window;
    size_t limit; // at least 1
    // A walk for seeds ignores the window's floor and ceiling, and takes the tracks whose outlines are most
    // like the query's. That is much quicker, and such tracks are mostly among the best by any measure.
    bool is_for_seeds;

    // The walk fills the empty `keys` with the best `limit` keys of the window, or all if there are fewer, in
    // any order. If it leaves some out, it raises the window's floor to just below the lowest key.
    U64s *keys;
    bool left_some_out;
    uint64_t grades; // it adds the number that it has worked out, as a measure of its time
} Walk;
