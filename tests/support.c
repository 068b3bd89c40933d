#include "support.h"

#include <math.h>

#include "base/assertion.h"
#include "ingest/builder/builder.h"
#include "query/device/backend.h"

Error test_error;

__attribute__((constructor)) static void turn_assertions_on(void) {
    assertions_are_on = true;
}

void require_ok(Status status, const char *file, int line) {
    if (status != TRAJDB_OK)
        fail_msg("%s:%d: status %d: %s", file, line, (int)status, test_error.message);
}

void require_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%s:%d: %.15g is not within %g of %.15g", file, line, actual, tolerance, expected);
}

TrackSet set_of_rows(const Row *rows, size_t count) {
    Builder builder = {0};
    for (size_t i = 0; i < count; i++) {
        const Point point = {.id = text_of(rows[i].id),
                             .time_us = TRAJDB_NO_TIME,
                             .lat = rows[i].lat,
                             .lon = rows[i].lon,
                             .keywords = text_of(rows[i].keywords),
                             .text = text_of("")};
        assert_ok(builder_add(&builder, &point, &test_error));
    }
    TrackSet set = {0};
    assert_ok(builder_take_set(&builder, &set, &test_error));
    builder_free(&builder);
    return set;
}

static int compare_u64(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void sort_u64(uint64_t *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, compare_u64);
}

uint64_t test_seeds(uint64_t usual) {
    const char *seeds = getenv("TRAJDB_TEST_SEEDS");
    return seeds ? strtoull(seeds, NULL, 10) : usual;
}

bool choose_device(int argc, char **argv, trajdb_device *device) {
    *device = argc == 2 && strcmp(argv[1], "gpu") == 0 ? TRAJDB_DEVICE_GPU : TRAJDB_DEVICE_CPU;
    if (*device == TRAJDB_DEVICE_CPU)
        return true;
    Backend *gpu = NULL;
    const Status status = gpu_backend_open((GpuRequest){0}, &gpu, &test_error);
    backend_close(gpu);
    return status != TRAJDB_NO_GPU;
}
