// Times single queries on a handle that stays open: warm_handle DATABASE MEASURE cpu|gpu NEW_TRACK.csv
//
// It prints the median milliseconds of a warm query, of a query with a new filter, and of the query after
// another handle has ingested the file or deleted its trajectory `new`. A checksum of all answers comes last.
// It uses only what release 0.1.0 has, so it runs with the library of any release.
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "trajdb.h"

enum { WARM_QUERIES = 41, CHANGES = 4 };

static trajdb_error error;
static uint64_t checksum;

static void require(trajdb_status status) {
    if (status == TRAJDB_OK)
        return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE); // NOLINT(concurrency-mt-unsafe)
}

static int add_to_checksum(void *context, const trajdb_matches *matches) {
    (void)context;
    for (size_t i = 0; i < matches->count; i++) {
        char line[256];
        (void)snprintf(line, sizeof line, "%s %.6f", matches->ids[i], matches->scores[i]);
        for (const char *byte = line; *byte; byte++)
            checksum = 31 * checksum + (unsigned char)*byte;
    }
    return 0;
}

static double query_ms(trajdb *db, int number, const trajdb_query_options *options) {
    char id[16];
    (void)snprintf(id, sizeof id, "t%d", number);
    const trajdb_queries queries = {.size = sizeof queries, .ids = (const char *[]){id}, .id_count = 1};
    struct timespec start = {0};
    struct timespec end = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &start);
    require(trajdb_topk(db, &queries, options, add_to_checksum, NULL, NULL, &error));
    (void)clock_gettime(CLOCK_MONOTONIC, &end);
    return 1e3 * (double)(end.tv_sec - start.tv_sec) + 1e-6 * (double)(end.tv_nsec - start.tv_nsec);
}

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_median(double *times, size_t count) {
    qsort(times, count, sizeof *times, compare_doubles);
    printf("%.4f ", times[count / 2]);
}

int main(int argc, char **argv) {
    if (argc != 5) {
        (void)fputs("usage: warm_handle DATABASE MEASURE cpu|gpu NEW_TRACK.csv\n", stderr);
        return EXIT_FAILURE;
    }
    trajdb *db = NULL;
    trajdb *writer = NULL;
    require(trajdb_open(argv[1], 0, NULL, &db, &error));
    require(trajdb_open(argv[1], 0, NULL, &writer, &error));
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.size = offsetof(trajdb_query_options, direction); // the size in 0.1.0
    options.measure = argv[2];
    options.device = strcmp(argv[3], "gpu") == 0 ? TRAJDB_DEVICE_GPU : TRAJDB_DEVICE_CPU;
    options.threads = 2;

    // The first round warms the handle.
    double times[WARM_QUERIES];
    for (int i = 0; i < 2 * WARM_QUERIES; i++)
        times[i % WARM_QUERIES] = query_ms(db, i % WARM_QUERIES, &options);
    print_median(times, WARM_QUERIES);

    // The workloads start at this time, and their trajectories a minute or so apart.
    trajdb_filter filter = {.size = sizeof filter, .has_since = true, .since_us = 1700000000 * 1000000LL};
    options.filter = &filter;
    for (int i = 0; i < CHANGES; i++) {
        filter.since_us += 86400 * 1000000LL;
        times[i] = query_ms(db, i, &options);
    }
    print_median(times, CHANGES);

    options.filter = NULL;
    for (int i = 0; i < CHANGES; i++) {
        require(i % 2 == 0 ? trajdb_ingest(writer, (const char *[]){argv[4]}, 1, NULL, NULL, &error)
                           : trajdb_delete(writer, (const char *[]){"new"}, 1, NULL, &error));
        times[i] = query_ms(db, i, &options);
    }
    print_median(times, CHANGES);
    printf("%" PRIx64 "\n", checksum);
    trajdb_close(writer);
    trajdb_close(db);
    return EXIT_SUCCESS;
}
