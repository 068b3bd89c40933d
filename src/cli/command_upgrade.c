#include "cli/cli.h"
#include "cli/console.h"

static int run(const Request *request) {
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_upgrade_report report = {.size = sizeof report};
    trajdb_status status = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
    if (status == TRAJDB_OK)
        status = trajdb_upgrade(db, &report, &error);
    trajdb_close(db);
    if (status == TRAJDB_OK && report.old_version == report.new_version)
        say("%s already has format version %lld", request->db_path, (long long)report.new_version);
    else if (status == TRAJDB_OK)
        say("upgraded %s from format version %lld to %lld", request->db_path, (long long)report.old_version,
            (long long)report.new_version);
    return exit_status_for(status, &error);
}

const Command UPGRADE = {
    "upgrade",
    TRAJDB_CALL_UPGRADE,
    "",
    "Bring a database of an earlier release to this format, with its index",
    "  trajdb upgrade\n"
    "  trajdb upgrade --db ships.db\n",
    run,
};
