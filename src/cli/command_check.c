#include "cli/console.h"
#include "cli/output.h"

static const Field FIELDS[] = {{"id", FIELD_OPTIONAL}, {"lost", FIELD_LITERAL}, {"problem", FIELD_TEXT}};

static int write_problem(void *output, const trajdb_problem *problem) {
    return output_row(output, (const char *[]){problem->id ? problem->id : "",
                                               problem->is_lost ? "true" : "false", problem->description});
}

static int run(const Request *request) {
    Output output;
    int status = output_open(&output, request, NULL);
    if (status != 0)
        return output_close(&output, status);
    output.fields = FIELDS;
    output.field_count = COUNT_OF(FIELDS);
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_check_report report = {.size = sizeof report};
    trajdb_status outcome = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
    if (outcome == TRAJDB_OK)
        outcome = trajdb_check(db, write_problem, &output, &report, &error);
    trajdb_close(db);

    // The list of problems is a whole result, though the command then fails.
    const bool is_listed = outcome == TRAJDB_BAD_DATABASE && report.problems > 0;
    if (outcome == TRAJDB_OK && output.format == &FORMAT_TABLE)
        output.format = NULL; // a heading over no rows would only puzzle
    status = output_close(&output, is_listed ? 0 : exit_status_for(outcome, &error));
    if (status == 0 && !is_listed)
        say("%s is sound: %s with %s", request->db_path, TRAJECTORIES(report.trajectories_sound),
            POINTS(report.points_sound));
    return status == 0 ? exit_status_for(outcome, &error) : status;
}

const Command CHECK = {
    "check",
    FOR_CHECK,
    "",
    "Verify the whole database, and list what is damaged",
    "  trajdb check\n"
    "  trajdb check --db ships.db -o problems.csv\n",
    run,
};
