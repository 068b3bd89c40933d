// The contract of each step of a back end, checked on its own.
#pragma once

#include "selftest/trial.h"

// `looseness` is the most by which a tight bound may exceed its score. Refining must give `baseline`'s bits.
void check_steps(Trial *trial, Backend *tested, Backend *baseline, double looseness);
