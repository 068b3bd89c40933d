// What the C tests share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/tracks.h"

// For the `error` argument of a call inside assert_ok.
extern Error test_error;

// Ends the test, with the message, unless the status is TRAJDB_OK.
#define assert_ok(call) require_ok((call), __FILE__, __LINE__)
void require_ok(Status status, const char *file, int line);

// Fails on NaN too.
#define assert_near(actual, expected, tolerance)                                                             \
    require_near((actual), (expected), (tolerance), __FILE__, __LINE__)
void require_near(double actual, double expected, double tolerance, const char *file, int line);

enum { EXIT_SKIPPED = 77 };

// Takes the GPU if the program's argument is "gpu". Returns false if there is then no GPU.
bool choose_device(int argc, char **argv, trajdb_device *device);

// How many seeds a seeded test is to try: TRAJDB_TEST_SEEDS, which a run under a sanitizer sets, or `usual`.
uint64_t test_seeds(uint64_t usual);

typedef struct Row {
    const char *id;
    double lat, lon;
    const char *keywords;
} Row;

// The caller frees the set.
TrackSet set_of_rows(const Row *rows, size_t count);

// Sorts ascending.
void sort_u64(uint64_t *values, size_t count);
