// Times single queries on a handle that stays open: warm_handle DATABASE MEASURE cpu|gpu NEW_TRACK.csv
//
// It prints the median milliseconds of a warm query, of a query with a new filter, and of the query after
// another handle has ingested the file or deleted its trajectory `new`. A checksum of all answers comes last.
// It uses only what release 0.1.0 has, so it runs with the library of any release.
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#include "timing.h"

enum { WARM_QUERIES = 41, CHANGES = 4 };

static uint64_t checksum;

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
        times[i % WARM_QUERIES] = query_ms(db, i % WARM_QUERIES, &options, add_to_checksum);
    print_median(times, WARM_QUERIES);

    // The workloads start at this time, and their trajectories a minute or so apart.
    trajdb_filter filter = {.size = sizeof filter, .has_since = true, .since_us = 1700000000 * 1000000LL};
    options.filter = &filter;
    for (int i = 0; i < CHANGES; i++) {
        filter.since_us += 86400 * 1000000LL;
        times[i] = query_ms(db, i, &options, add_to_checksum);
    }
    print_median(times, CHANGES);

    options.filter = NULL;
    for (int i = 0; i < CHANGES; i++) {
        require(i % 2 == 0 ? trajdb_ingest(writer, (const char *[]){argv[4]}, 1, NULL, NULL, &error)
                           : trajdb_delete(writer, (const char *[]){"new"}, 1, NULL, &error));
        times[i] = query_ms(db, i, &options, add_to_checksum);
    }
    print_median(times, CHANGES);
    printf("%" PRIx64 "\n", checksum);
    trajdb_close(writer);
    trajdb_close(db);
    return EXIT_SUCCESS;
}
