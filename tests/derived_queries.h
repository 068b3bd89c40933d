// Thresholds, joins and matrices, which must all follow from the full ranking of every track.
#pragma once

#include "selftest/trial.h"

// `backend` must have loaded the trial, and have passed trial_run with k larger than the set.
void check_derived_queries(Trial *trial, Backend *backend);
