#include "cli/report.h"

static int draw_track(void *report, const trajdb_trajectory *trajectory) {
    static const Field PROPERTIES[] = {{"role", FIELD_TEXT}, {"id", FIELD_TEXT}};
    return draw_with_attributes(
        report, (Record){PROPERTIES, (const char *[]){"track", trajectory->id}, COUNT_OF(PROPERTIES)},
        ((const trajdb_exported *)trajectory)->attributes, trajectory);
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    const trajdb_selection *selection = request->settings->selection;
    return output_is_map(&report->output)
               ? trajdb_export(db, selection, draw_track, report, error)
               : trajdb_export(db, selection, trajdb_rows_of_points, &report->rows, error);
}

static int run(const Request *request) {
    return run_report(request, TRAJDB_RESULT_POINTS, NULL, work);
}

const Command EXPORT = {
    "export",
    TRAJDB_CALL_EXPORT,
    "[ID...]",
    "Write all trajectories, or the named ones, as ingest reads them",
    "  trajdb export -o backup.csv\n"
    "  trajdb export trip-17 trip-42 -o trips.geojson\n"
    "  trajdb export --skip-damaged -o saved.csv\n",
    run,
};
