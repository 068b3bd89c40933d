// The vector kernels of the questions, which work on the points of a track set and need no blocks. They give
// the same bits with every instruction set.
#pragma once

#include "base/tracks.h"

// A kernel reads and writes up to so many entries past the end of an array.
enum { SPARE_UNITS = 8 };

// Unit vectors, as an array for each axis.
typedef struct Units {
    double *x, *y, *z;
} Units;

typedef struct LineKernels {
    // Works out the unit vectors of the places with these numbers.
    void (*locate)(const Places *places, const uint32_t *numbers, size_t count, Units units);

    // Sets `marks[i]` to 1 if the arc from point i to the next may come within a chord of the centre. Returns
    // whether any arc may.
    bool (*mark_steps)(Units units, size_t steps, Vector3 centre, double chord, char *marks);

    // Replaces each x by 1 / (1 + `loss` times the chord to the centre).
    void (*find_nearness)(Units units, size_t count, Vector3 centre, double loss);
} LineKernels;
