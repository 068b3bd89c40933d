#include "cli/report.h"

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    trajdb_defaults defaults = {.size = sizeof defaults};
    trajdb_status status = trajdb_defaults_set(db, request->settings->query, request->settings->reset, error);
    if (status == TRAJDB_OK)
        status = trajdb_defaults_get(db, &defaults, error);
    report->output.is_one_record = true;
    if (status == TRAJDB_OK)
        (void)trajdb_rows_of_defaults(&report->rows, &defaults); // closing the output reports a failure
    return status;
}

static int run(const Request *request) {
    return run_report(request, TRAJDB_RESULT_DEFAULTS, NULL, work);
}

const Command DEFAULTS = {
    "defaults",
    TRAJDB_CALL_DEFAULTS,
    "",
    "Show or store the measure and the parameters that queries take by default",
    "  trajdb defaults\n"
    "  trajdb defaults --measure frechet\n"
    "  trajdb defaults --alpha 0.7 --max-dist 50m\n"
    "  trajdb defaults --reset\n",
    run,
};
