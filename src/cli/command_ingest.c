#include "cli/cli.h"
#include "cli/console.h"

static void say_skipped(uint64_t rows, const char *why) {
    if (rows > 0)
        say("skipped %s %s", counted(rows, "row", "rows").text, why);
}

static void say_report(const trajdb_ingest_report *report, const char *db_path) {
    say_skipped(report->rows_without_fix, "with no fix");
    say_skipped(report->rows_at_zero, "at 0,0");
    say_skipped(report->rows_bad, "with bad values");
    if (report->files_skipped > 0)
        say("skipped %s", counted(report->files_skipped, "file", "files").text);
    if (report->files_broken > 0)
        say("read only the start of %s", counted(report->files_broken, "file", "files").text);
    if (report->trajectories_reordered > 0)
        say("put the points of %s in time order", TRAJECTORIES(report->trajectories_reordered));
    if (report->points_stray > 0)
        say("dropped %s", counted(report->points_stray, "stray fix", "stray fixes").text);
    if (report->points_in_stops > 0)
        say("dropped %s in stops", POINTS(report->points_in_stops));
    if (report->trajectories_too_short > 0)
        say("dropped %s with too few points", TRAJECTORIES(report->trajectories_too_short));
    if (report->trajectories_below_length > 0)
        say("dropped %s with too short a line", TRAJECTORIES(report->trajectories_below_length));
    if (report->points_resampled > 0)
        say("resampled %s", POINTS(report->points_resampled));
    if (report->trajectories_renamed > 0)
        say("joined or renamed %s",
            counted(report->trajectories_renamed, "stored trip", "stored trips").text);
    if (report->trajectories_unchanged > 0)
        say("%s already stored, unchanged",
            counted(report->trajectories_unchanged, "trajectory was", "trajectories were").text);
    const uint64_t changed = report->trajectories_replaced + report->trajectories_extended;
    if (changed == 0)
        say("added %s with %s to %s", TRAJECTORIES(report->trajectories_added), POINTS(report->points_added),
            db_path);
    else
        say("%s %s and added %s in %s, with %s in all",
            report->trajectories_replaced > 0 ? "replaced" : "extended", TRAJECTORIES(changed),
            TRAJECTORIES(report->trajectories_added), db_path,
            counted(report->points_added, "new point", "new points").text);
}

static int run(const Request *request) {
    if (request->operands.count == 0 && !request->settings->ingest->attributes)
        return COMPLAIN(EXIT_USAGE, "ingest needs a file, a folder, or '-' for standard input");
    trajdb *db = NULL;
    trajdb_error error;
    trajdb_ingest_report report = {.size = sizeof report};
    trajdb_status status = trajdb_open(request->db_path, TRAJDB_OPEN_CREATE, console_observer(), &db, &error);
    if (status == TRAJDB_OK)
        status = trajdb_ingest(db, (const char *const *)request->operands.items, request->operands.count,
                               request->settings->ingest, &report, &error);
    trajdb_close(db);
    const trajdb_ingest_options *options = request->settings->ingest;
    if (status == TRAJDB_OK && (options->keep || options->attributes))
        say("set attributes of %s", TRAJECTORIES(report.attributes_changed));
    if (status == TRAJDB_OK && request->operands.count > 0)
        say_report(&report, request->db_path);
    return exit_status_for(status, &error);
}

const Command INGEST = {
    "ingest",
    TRAJDB_CALL_INGEST,
    "PATH...",
    "Add CSV, GPX, JSON, FIT, KML, GIS and other files, folders, zips or '-', all or nothing",
    "  trajdb ingest trips.csv\n"
    "  trajdb ingest checkins.csv --id user,day --text venue,category\n"
    "  trajdb ingest ais.csv --keep VesselType,VesselName\n"
    "  trajdb ingest --attributes owners.csv\n"
    "  trajdb ingest rides/ --split-gap 30min --min-points 10\n"
    "  trajdb ingest ais.csv --max-speed 50kn --split-stop 200m,15min --min-length 1km\n"
    "  trajdb ingest today.csv --append\n"
    "  trajdb ingest taxi.txt --columns id,time,lon,lat --db taxis.db\n",
    run,
};
