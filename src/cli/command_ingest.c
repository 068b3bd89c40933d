#include <inttypes.h>

#include "cli/cli.h"
#include "cli/console.h"

static const char *by_count(uint64_t count, const char *one, const char *many) {
    return count == 1 ? one : many;
}

static void say_skipped(uint64_t rows, const char *why) {
    if (rows > 0)
        say("skipped %" PRIu64 " %s %s", rows, by_count(rows, "row", "rows"), why);
}

static void say_report(const trajdb_ingest_report *report, const char *db_path) {
    const uint64_t unchanged = report->trajectories_unchanged;
    say_skipped(report->rows_without_fix, "with no fix");
    say_skipped(report->rows_at_zero, "at 0,0");
    say_skipped(report->rows_bad, "with bad values");
    if (report->files_skipped > 0)
        say("skipped %" PRIu64 " %s", report->files_skipped,
            by_count(report->files_skipped, "file", "files"));
    if (report->trajectories_too_short > 0)
        say("dropped %" PRIu64 " %s with too few points", report->trajectories_too_short,
            by_count(report->trajectories_too_short, "trajectory", "trajectories"));
    if (unchanged > 0)
        say("%" PRIu64 " %s already stored, unchanged", unchanged,
            by_count(unchanged, "trajectory was", "trajectories were"));
    say("added %" PRIu64 " %s with %" PRIu64 " %s to %s", report->trajectories_added,
        by_count(report->trajectories_added, "trajectory", "trajectories"), report->points_added,
        by_count(report->points_added, "point", "points"), db_path);
}

static int run(const Request *request) {
    if (request->operands.count == 0)
        return COMPLAIN(EXIT_USAGE, "ingest needs a file, a folder, or '-' for standard input");
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_ingest_report report = {.size = sizeof report};
    trajdb_status status = trajdb_open(request->db_path, TRAJDB_OPEN_CREATE, console_observer(), &db, &error);
    if (status == TRAJDB_OK)
        status = trajdb_ingest(db, (const char *const *)request->operands.items, request->operands.count,
                               &request->ingest, &report, &error);
    trajdb_close(db);
    if (status == TRAJDB_OK)
        say_report(&report, request->db_path);
    return exit_status_for(status, &error);
}

const Command INGEST = {
    "ingest",
    FOR_INGEST,
    "PATH...",
    "Add CSV, GPX, GeoJSON or GeoLife files, folders, or '-', all or nothing",
    "  trajdb ingest trips.csv\n"
    "  trajdb ingest checkins.csv --id user,day --text venue,category\n"
    "  trajdb ingest rides/ --split-gap 30min --min-points 10\n"
    "  trajdb ingest taxi.txt --columns id,time,lon,lat --db taxis.db\n",
    run,
};
