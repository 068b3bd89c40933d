// The parameters that suit a database, for users who give none.
#pragma once

#include "base/monitor.h"
#include "base/radii.h"
#include "query/measures/measure.h"

Params default_params(const RadiusCounts *radii, bool has_words);

// Warns if under 1% of the tracks move enough to count towards the default max_dist, which a stray fix can
// then decide.
void warn_of_shaky_max_dist(const RadiusCounts *radii, const Monitor *monitor);
