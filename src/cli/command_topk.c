#include <inttypes.h>

#include "cli/console.h"
#include "cli/output.h"

static const Field FIELDS[] = {
    {"query", FIELD_TEXT}, {"rank", FIELD_LITERAL}, {"id", FIELD_TEXT}, {"score", FIELD_LITERAL}};

static int write_matches(void *output, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t i = 0; i < matches->count && !stop; i++) {
        NumberCell score;
        (void)snprintf(score.text, sizeof score.text, "%.6f", matches->scores[i]);
        stop = output_row(
            output, (const char *[]){matches->query, count_cell(i + 1).text, matches->ids[i], score.text});
    }
    return stop;
}

static void print_stats(const trajdb_query_stats *stats) {
    console_clear();
    fprintf(stderr, "{\"device\": \"%s\", \"device_name\": ", stats->device);
    write_json_string(stderr, stats->device_name);
    fprintf(stderr,
            ", \"kernel\": \"%s\", \"threads\": %" PRIu64 ", \"load_ms\": %.3f, \"query_ms\": %.3f, "
            "\"point_pairs\": %" PRIu64 ", \"point_pairs_scored\": %" PRIu64
            ", \"alpha\": %s, \"max_dist_m\": %s}\n",
            stats->kernel, stats->threads, stats->load_ms, stats->query_ms, stats->point_pairs,
            stats->point_pairs_scored, number_cell(stats->alpha).text, number_cell(stats->max_dist_m).text);
}

static trajdb_status report(trajdb *db, const Request *request, Output *output, trajdb_error *error) {
    trajdb_query_stats stats = {.size = sizeof stats};
    const trajdb_status status =
        trajdb_topk(db, (const char *const *)request->query_ids.items, request->query_ids.count,
                    &request->query, write_matches, output, &stats, error);
    if (status == TRAJDB_OK && request->wants_stats)
        print_stats(&stats);
    return status;
}

static int run(const Request *request) {
    if (request->query_ids.count == 0)
        return COMPLAIN(EXIT_USAGE, "topk needs --query ID or --queries FILE");
    return run_report(request, FIELDS, COUNT_OF(FIELDS), report);
}

const Command TOPK = {
    "topk",
    FOR_TOPK,
    "",
    "Find the trajectories most similar to each query, scored from 0 to 2",
    "  trajdb topk --query trip-17\n"
    "  trajdb topk --query trip-17 -k 3 --alpha 1 --max-dist 500m\n"
    "  trajdb topk --queries ids.txt --device gpu -o matches.json\n",
    run,
};
