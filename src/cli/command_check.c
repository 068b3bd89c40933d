#include "cli/console.h"
#include "cli/report.h"

static int run(const Request *request) {
    Report problems;
    Output *output = &problems.output;
    int status = report_open(&problems, request, TRAJDB_RESULT_PROBLEMS, NULL);
    if (status != 0)
        return output_close(output, status);
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_check_report report = {.size = sizeof report};
    trajdb_status outcome = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
    if (outcome == TRAJDB_OK)
        outcome = trajdb_check(db, trajdb_rows_of_problems, &problems.rows, &report, &error);
    trajdb_close(db);

    // The list of problems is a whole result, though the command then fails.
    const bool is_listed = outcome == TRAJDB_BAD_DATABASE && report.problems > 0;
    if (outcome == TRAJDB_OK && output->format == &FORMAT_TABLE)
        output->format = NULL; // a heading over no rows would only puzzle
    status = output_close(output, is_listed ? 0 : exit_status_for(outcome, &error));
    if (status == 0 && !is_listed)
        say("%s is sound: %s with %s", request->db_path, TRAJECTORIES(report.trajectories_sound),
            POINTS(report.points_sound));
    return status == 0 ? exit_status_for(outcome, &error) : status;
}

const Command CHECK = {
    "check",
    TRAJDB_CALL_CHECK,
    "",
    "Verify the whole database, and list what is damaged",
    "  trajdb check\n"
    "  trajdb check --db ships.db -o problems.csv\n",
    run,
};
