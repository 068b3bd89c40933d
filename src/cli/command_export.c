#include "cli/report.h"

static const Field FIELDS[] = {
    {"trajectory_id", FIELD_TEXT}, {"time", FIELD_OPTIONAL}, {"lat", FIELD_LITERAL},
    {"lon", FIELD_LITERAL},        {"keywords", FIELD_TEXT}, {"text", FIELD_TEXT},
};

static int write_points(void *output, const trajdb_trajectory *trajectory) {
    int stop = 0;
    for (size_t i = 0; i < trajectory->point_count && !stop; i++)
        stop = output_row(output, (const char *[]){trajectory->id, time_cell(trajectory->time_us[i]).text,
                                                   number_cell(trajectory->lat[i]).text,
                                                   number_cell(trajectory->lon[i]).text,
                                                   trajectory->keywords[i], trajectory->text[i]});
    return stop;
}

static int draw_track(void *output, const trajdb_trajectory *trajectory) {
    static const Field PROPERTIES[] = {{"role", FIELD_TEXT}, {"id", FIELD_TEXT}};
    return output_feature(
        output, (Record){PROPERTIES, (const char *[]){"track", trajectory->id}, COUNT_OF(PROPERTIES)},
        trajectory);
}

static trajdb_status report(trajdb *db, const Request *request, Output *output, trajdb_error *error) {
    const trajdb_selection selection = selection_of(request);
    return trajdb_export(db, &selection, output_is_map(output) ? draw_track : write_points, output, error);
}

static int run(const Request *request) {
    return run_report(request, FIELDS, COUNT_OF(FIELDS), report);
}

const Command EXPORT = {
    "export",
    FOR_EXPORT,
    "[ID...]",
    "Write all trajectories, or the named ones, as ingest reads them",
    "  trajdb export -o backup.csv\n"
    "  trajdb export trip-17 trip-42 -o trips.geojson\n"
    "  trajdb export --skip-damaged -o saved.csv\n",
    run,
};
