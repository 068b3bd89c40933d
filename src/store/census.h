// Estimates how many distinct things it has seen, to about 3%, in a fixed size (HyperLogLog).
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { CENSUS_BITS = 10, CENSUS_REGISTERS = 1 << CENSUS_BITS };

// Zeroed, it has seen nothing.
typedef struct Census {
    uint8_t registers[CENSUS_REGISTERS];
} Census;

static inline void census_add(Census *census, uint64_t hash) {
    uint8_t *longest = &census->registers[hash % CENSUS_REGISTERS];
    const int run = __builtin_clzll(hash | CENSUS_REGISTERS) + 1;
    if (run > *longest)
        *longest = (uint8_t)run;
}

static inline void census_merge(Census *census, const Census *more) {
    for (size_t i = 0; i < CENSUS_REGISTERS; i++)
        if (more->registers[i] > census->registers[i])
            census->registers[i] = more->registers[i];
}

static inline uint64_t census_count(const Census *census) {
    const double size = CENSUS_REGISTERS;
    double sum = 0;
    double empty = 0;
    for (size_t i = 0; i < CENSUS_REGISTERS; i++) {
        sum += ldexp(1, -census->registers[i]);
        empty += census->registers[i] == 0;
    }
    const double estimate = 0.72 * size * size / sum;
    // For few things, the share of empty registers is the better guide.
    return (uint64_t)(estimate < 2.5 * size && empty > 0 ? size * log(size / empty) : fmin(estimate, 0x1p48));
}
