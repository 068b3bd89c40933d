#include "cli/cli.h"
#include "cli/console.h"

static int run(const Request *request) {
    if (request->ids.count == 0)
        return COMPLAIN(EXIT_USAGE, "delete needs an id, or --ids FILE");
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_delete_report report = {.size = sizeof report};
    trajdb_status status = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
    if (status == TRAJDB_OK)
        status =
            trajdb_delete(db, (const char *const *)request->ids.items, request->ids.count, &report, &error);
    trajdb_close(db);
    if (status == TRAJDB_OK)
        say("deleted %s with %s from %s", TRAJECTORIES(report.trajectories), POINTS(report.points),
            request->db_path);
    return exit_status_for(status, &error);
}

const Command DELETE = {
    "delete",
    TRAJDB_CALL_DELETE,
    "ID...",
    "Remove trajectories, all or nothing, and give their space back",
    "  trajdb delete trip-17 trip-42\n"
    "  trajdb delete --ids unwanted.txt\n",
    run,
};
