#include "cli/console.h"
#include "cli/report.h"

static const Field FIELDS[] = {
    {"query", FIELD_TEXT}, {"rank", FIELD_LITERAL}, {"id", FIELD_TEXT}, {"score", FIELD_LITERAL}};

static int write_matches(void *output, const trajdb_matches *matches) {
    int stop = 0;
    for (size_t i = 0; i < matches->count && !stop; i++)
        stop = output_row(output, (const char *[]){matches->query, count_cell(i + 1).text, matches->ids[i],
                                                   score_cell(matches->scores[i]).text});
    return stop;
}

static trajdb_status report(trajdb *db, const Request *request, Output *output, trajdb_error *error) {
    const trajdb_queries queries = {.size = sizeof queries,
                                    .ids = (const char *const *)request->ids.items,
                                    .id_count = request->ids.count,
                                    .paths = (const char *const *)request->query_paths.items,
                                    .path_count = request->query_paths.count,
                                    .path_options = &request->ingest};
    trajdb_query_stats stats = {.size = sizeof stats};
    return finish_query(
        request, trajdb_topk(db, &queries, &request->query, write_matches, output, &stats, error), &stats);
}

static int run(const Request *request) {
    if ((request->ids.count > 0) + (request->query_paths.count > 0) + request->wants_all != 1)
        return COMPLAIN(EXIT_USAGE,
                        "topk needs --query ID or --queries FILE; or else --all; or else --query-file FILE");
    return run_report(request, FIELDS, COUNT_OF(FIELDS), report);
}

const Command TOPK = {
    "topk",
    FOR_TOPK,
    "",
    "Find the trajectories most similar to each query",
    "  trajdb topk --query trip-17\n"
    "  trajdb topk --query trip-17 -k 3 --alpha 1 --max-dist 500m\n"
    "  trajdb topk --query trip-17 --measure frechet --since 2024-01-01\n"
    "  trajdb topk --all --threshold 1.5 -o matches.json\n"
    "  trajdb topk --query-file today.csv\n",
    run,
};
