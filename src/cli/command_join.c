#include "cli/console.h"
#include "cli/report.h"

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    trajdb *with = NULL;
    trajdb_query_stats stats = {.size = sizeof stats};
    trajdb_status status =
        request->with_path ? trajdb_open(request->with_path, 0, console_observer(), &with, error) : TRAJDB_OK;
    if (status == TRAJDB_OK)
        status = trajdb_join(db, with, request->settings->query, trajdb_rows_of_pairs, &report->rows, &stats,
                             error);
    trajdb_close(with);
    return finish_query(request, status, &stats);
}

static int run(const Request *request) {
    const trajdb_query_options *options = request->settings->query;
    if (options->k == 0 && options->threshold == TRAJDB_AUTO && !options->threshold_text)
        return COMPLAIN(EXIT_USAGE, "join needs --threshold SCORE or -k N");
    return run_report(request, TRAJDB_RESULT_PAIRS, NULL, work);
}

const Command JOIN = {
    "join",
    TRAJDB_CALL_JOIN,
    "",
    "Find every pair that is at least as good as a threshold, or the k best pairs",
    "  trajdb join --threshold 1.5\n"
    "  trajdb join --measure hausdorff --threshold 250m\n"
    "  trajdb join -k 20 --with last-year.db\n",
    run,
};
