// What the benchmarks of an open handle share.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "trajdb.h"

static trajdb_error error;

static inline void require(trajdb_status status) {
    if (status == TRAJDB_OK)
        return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE); // NOLINT(concurrency-mt-unsafe)
}

static inline double now_ms(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

// The query is t0, t1 and so on.
static inline double query_ms(trajdb *db, int number, const trajdb_query_options *options,
                              trajdb_matches_callback callback) {
    char id[16];
    (void)snprintf(id, sizeof id, "t%d", number);
    const trajdb_queries queries = {.size = sizeof queries, .ids = (const char *[]){id}, .id_count = 1};
    const double start_ms = now_ms();
    require(trajdb_topk(db, &queries, options, callback, NULL, NULL, &error));
    return now_ms() - start_ms;
}

static inline int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static inline void print_median(double *times, size_t count) {
    qsort(times, count, sizeof *times, compare_doubles);
    printf("%.4f ", times[count / 2]);
}
