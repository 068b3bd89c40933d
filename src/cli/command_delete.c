#include "cli/cli.h"
#include "cli/console.h"

static int run(const Request *request) {
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_delete_report report = {.size = sizeof report};
    // With this flag a missing file is reported only by the deletion, which first checks the usage.
    trajdb_status status = trajdb_open(request->db_path, TRAJDB_OPEN_CREATE, console_observer(), &db, &error);
    if (status == TRAJDB_OK)
        status = trajdb_delete_selection(db, request->settings->selection, &report, &error);
    trajdb_close(db);
    if (status == TRAJDB_OK)
        say("deleted %s with %s from %s", TRAJECTORIES(report.trajectories), POINTS(report.points),
            request->db_path);
    return exit_status_for(status, &error);
}

const Command DELETE = {
    "delete",
    TRAJDB_CALL_DELETE,
    "[ID...]",
    "Remove trajectories by id or by filter, all or nothing, and free their space",
    "  trajdb delete trip-17 trip-42\n"
    "  trajdb delete --ids unwanted.txt\n"
    "  trajdb delete --where \"last_time < '2024-01-01'\"\n",
    run,
};
