#include "cli/report.h"

static const Field FIELDS[] = {
    {"id", FIELD_TEXT},
    {"points", FIELD_LITERAL},
    {"keywords", FIELD_LITERAL},
    {"first_time", FIELD_OPTIONAL},
    {"last_time", FIELD_OPTIONAL},
    {"min_lat", FIELD_LITERAL},
    {"max_lat", FIELD_LITERAL},
    {"min_lon", FIELD_LITERAL},
    {"max_lon", FIELD_LITERAL},
    {"radius_m", FIELD_LITERAL},
};

static int write_profile(void *output, const trajdb_profile *profile) {
    return output_row(
        output, (const char *[]){profile->id, count_cell(profile->points).text,
                                 count_cell(profile->keywords).text, time_cell(profile->first_time_us).text,
                                 time_cell(profile->last_time_us).text, number_cell(profile->min_lat).text,
                                 number_cell(profile->max_lat).text, number_cell(profile->min_lon).text,
                                 number_cell(profile->max_lon).text, fixed_cell(profile->radius_m, 1).text});
}

static trajdb_status report(trajdb *db, const Request *request, Output *output, trajdb_error *error) {
    const trajdb_selection selection = selection_of(request);
    return trajdb_list(db, &selection, write_profile, output, error);
}

static int run(const Request *request) {
    return run_report(request, FIELDS, COUNT_OF(FIELDS), report);
}

const Command LIST = {
    "list",
    FOR_LIST,
    "[ID...]",
    "Show a row for each trajectory: its counts, time span, box and radius",
    "  trajdb list\n"
    "  trajdb list --bbox 16.3,48.1,16.4,48.3 --keyword opera\n"
    "  trajdb list trip-17 --format json\n",
    run,
};
