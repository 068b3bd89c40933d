// Ingests a file and prints the best matches of one trajectory: nearest DATABASE FILE ID
#include <stdio.h>
#include <trajdb.h>

static int print_matches(void *context, const trajdb_matches *matches) {
    (void)context;
    for (size_t i = 0; i < matches->count; i++)
        printf("%s %.6f\n", matches->ids[i], matches->scores[i]);
    return 0;
}

int main(int argc, const char **argv) {
    if (argc != 4) {
        fputs("usage: nearest DATABASE FILE ID\n", stderr);
        return 2;
    }
    const trajdb_queries queries = {.size = sizeof queries, .ids = &argv[3], .id_count = 1};
    trajdb_query_options options = TRAJDB_QUERY_OPTIONS_INIT;
    options.k = 3;

    trajdb *db = NULL;
    trajdb_error error;
    const bool failed = trajdb_open(argv[1], TRAJDB_OPEN_CREATE, NULL, &db, &error) ||
                        trajdb_ingest(db, &argv[2], 1, NULL, NULL, &error) ||
                        trajdb_topk(db, &queries, &options, print_matches, NULL, NULL, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    trajdb_close(db);
    return failed;
}
