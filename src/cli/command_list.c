#include "cli/report.h"

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    return trajdb_list(db, request->settings->selection, trajdb_rows_of_profiles, &report->rows, error);
}

static int run(const Request *request) {
    return run_report(request, TRAJDB_RESULT_PROFILES, NULL, work);
}

const Command LIST = {
    "list",
    TRAJDB_CALL_LIST,
    "[ID...]",
    "Show a row for each trajectory: its counts, time span, box and length",
    "  trajdb list\n"
    "  trajdb list --bbox 16.3,48.1,16.4,48.3 --keyword opera\n"
    "  trajdb list --where 'length_m > 5000' --show source\n"
    "  trajdb list trip-17 --format json\n",
    run,
};
