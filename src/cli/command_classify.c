#include "cli/console.h"
#include "cli/report.h"

static int write_guess(void *writer, const trajdb_guess *guess) {
    return trajdb_rows_of_guesses(row_writer_for(writer, guess->trajectory), guess);
}

static trajdb_status classify(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    const trajdb_queries queries = queries_of(request);
    trajdb_query_stats stats = {.size = sizeof stats};
    RowWriter writer;
    row_writer_start(&writer, report, request, "labelled");
    const trajdb_status status =
        trajdb_classify(db, &queries, request->settings->query, write_guess, &writer, &stats, error);
    return finish_report(report, request, status, &stats);
}

static trajdb_status evaluate(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    if (output_is_map(&report->output)) {
        *error = (trajdb_error){TRAJDB_BAD_ARGUMENT,
                                "an accuracy cannot be drawn as a map; write it as csv or json"};
        return error->status;
    }
    trajdb_query_stats stats = {.size = sizeof stats};
    const trajdb_status status =
        trajdb_evaluate(db, request->settings->query, trajdb_rows_of_trials, &report->rows, &stats, error);
    return finish_query(request, status, &stats);
}

static int run(const Request *request) {
    const int kinds_of_query = (request->ids.count > 0) + (request->query_paths.count > 0);
    if (kinds_of_query > 1)
        return COMPLAIN(EXIT_USAGE, "classify takes stored queries or a --query-file, not both");
    if (!request->settings->evaluate)
        return run_report(request, TRAJDB_RESULT_GUESSES, NULL, classify);
    if (kinds_of_query > 0 || request->settings->query->show)
        return COMPLAIN(
            EXIT_USAGE,
            "--evaluate and --tune go through all labelled trajectories, and take no query and no --show");
    return run_report(request, TRAJDB_RESULT_TRIALS, NULL, evaluate);
}

const Command CLASSIFY = {
    "classify",
    TRAJDB_CALL_CLASSIFY | TRAJDB_CALL_EVALUATE,
    "",
    "Guess an attribute of trajectories from their nearest neighbours that have it",
    "  trajdb classify --label type\n"
    "  trajdb classify --label user --query-file today.csv -k 5\n"
    "  trajdb classify --label user --evaluate\n"
    "  trajdb classify --label user --tune --save\n",
    run,
};
