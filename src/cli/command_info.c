#include "cli/report.h"

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    (void)request;
    trajdb_summary summary = {.size = sizeof summary};
    const trajdb_status status = trajdb_info(db, &summary, error);
    report->output.is_one_record = true;
    if (status == TRAJDB_OK)
        (void)trajdb_rows_of_summary(&report->rows, &summary); // closing the output reports a failure
    return status;
}

static int run(const Request *request) {
    return run_report(request, TRAJDB_RESULT_SUMMARY, NULL, work);
}

const Command INFO = {
    "info",
    TRAJDB_CALL_INFO,
    "",
    "Show the database's totals, its default alpha and max-dist, and its attributes",
    "  trajdb info\n"
    "  trajdb info --db ships.db --format json\n",
    run,
};
