// The parameters that suit a database, for users who give none.
#pragma once

#include "base/monitor.h"
#include "base/tracks.h"
#include "query/measures/measure.h"

// The number of distinct words that some point has. `word_points` is from tracks_count_words.
size_t words_in_use(const U64s *word_points);

Params default_params(const TrackSet *set, const U64s *word_points);

// Warns if under 1% of the tracks move enough to count towards the default max_dist, which a stray fix can
// then decide.
void warn_of_shaky_max_dist(const TrackSet *set, double max_dist_m, const Monitor *monitor);
