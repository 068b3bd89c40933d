// How much work one launch of a GPU kernel may take.
//
// The driver of a GPU that serves a display has a watchdog, which kills a kernel that runs for a few seconds.
// Such GPUs also tend to be the slowest at float64: hundreds of times slower than an H100. So a launch is
// measured in the device's clock cycles, and not in a fixed amount of work. The gaps between launches are
// also where a search notices Ctrl-C.
#pragma once

#include "base/array.h"

typedef struct LaunchLimit {
    uint64_t cycles; // for which one launch should run at most
    uint32_t multiprocessors;
    uint32_t float64_slowdown; // against float32, as CUDA reports it: 2 on an H100, and 64 on an RTX 3060
    bool has_watchdog;
} LaunchLimit;

// At 1.5 GHz these are 0.09 s and 0.7 s.
enum { WATCHED_LAUNCH_CYCLES = 1 << 27, USUAL_LAUNCH_CYCLES = 1 << 30 };

// The number of pairs of points that fit in a launch, if a pair takes `operations` instructions. It is at
// least 1.
static inline uint64_t point_pairs_per_launch(LaunchLimit limit, uint32_t operations, bool is_float64) {
    const uint64_t float32_lanes = 64; // the fewest that a multiprocessor has on any supported GPU
    const uint64_t slowdown = is_float64 ? limit.float64_slowdown : 1;
    return MAX(limit.cycles * limit.multiprocessors * float32_lanes / (slowdown * operations), 1);
}
