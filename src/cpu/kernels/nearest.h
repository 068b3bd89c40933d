// For each point or run of one trajectory, the nearest of another's.
#pragma once

#include "base/array.h"
#include "cpu/kernels/level.h"
#include "cpu/kernels/tasks.h"

enum { LONG_TRAJECTORY = 2048 }; // a pair with one such can take long enough to want interrupting

// One trajectory's points or runs. Only runs have radii.
typedef struct Side {
    Offsets at;
    size_t count;
    uint32_t points;
} Side;

// For so many vectors of the own side: squared chords or, for runs, chords less the other's radius.
SPECIALISED void find_nearest(const Side *own, size_t start, const Side *others, size_t vectors, bool of_runs,
                              Floats *least) {
    const Floats *x = (const Floats *)(own->at.x + start);
    const Floats *y = (const Floats *)(own->at.y + start);
    const Floats *z = (const Floats *)(own->at.z + start);
    const Offsets at = others->at;
    for (size_t v = 0; v < vectors; v++)
        least[v] = floats_of(INFINITY);
    for (size_t j = 0; j < others->count; j++) {
        for (size_t v = 0; v < vectors; v++) {
            Floats apart = chord_squared(x[v] - at.x[j], y[v] - at.y[j], z[v] - at.z[j]);
            if (of_runs)
                apart = floats_sqrt(apart) - at.radius[j];
            least[v] = floats_min(least[v], apart);
        }
    }
}

static inline uint32_t points_in_run(const Side *side, size_t run) {
    return MIN(side->points - (uint32_t)run * RUN_POINTS, RUN_POINTS);
}

static inline Side member_side(const SpaceScan *space, size_t member, unsigned worker) {
    const Block *block = space->scan.block;
    const size_t slot = block->stat.first_slot[member];
    const uint32_t points = block->stat.point_count[member];
    float *scratch = space->scratch + 3 * space->column_length * worker;
    const Side side = {{scratch, scratch + space->column_length, scratch + 2 * space->column_length,
                        block->runs.radius + (space->scan.is_coarse ? slot : 0)},
                       block->stat.length[member],
                       points};
    offsets_fill(side.at, block, slot, round_up(side.count, FLOATS), block->centre);
    return side;
}

static inline Side query_side(const SpaceScan *space, size_t query) {
    const size_t slot = space->scan.queries->stat.first_slot[query];
    const uint32_t points = space->scan.queries->stat.point_count[query];
    const Offsets all = space->queries;
    return (Side){{all.x + slot, all.y + slot, all.z + slot, all.radius + (space->scan.is_coarse ? slot : 0)},
                  space->scan.queries->stat.length[query],
                  points};
}
