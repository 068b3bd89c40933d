// The defaults of a database: those that are stored, and otherwise those that suit its data.
#pragma once

#include "query/measures/defaults.h"
#include "store/store.h"

Params database_defaults(const StoredDefaults *stored, const RadiusCounts *radii, bool has_words);

// Fails for a measure that a later release has stored.
Status stored_measure(const StoredDefaults *stored, const Measure **measure, Error *error);

// Checks alpha, max_dist_m and eps_m, each of which may be TRAJDB_AUTO.
Status check_parameters(const trajdb_query_options *options, Error *error);
