// Searches of every kind, by every method, on seeded random sets.
#pragma once

#include "selftest/trial.h"

// For each seed: the full unpruned ranking is the reference's, and every other search is a part of it.
void check_properties(Backend *backend, uint64_t seeds);

// The back end must have loaded the trial.
void check_matrix(Trial *trial, Backend *backend);

// Holds searches by shortlists against a scan. The trial is by sts, and the back end has loaded it.
void check_shortlists(Trial *trial, Backend *backend);
