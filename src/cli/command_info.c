#include "cli/report.h"

static const Field FIELDS[] = {
    {"trajectories", FIELD_LITERAL}, {"points", FIELD_LITERAL},         {"words", FIELD_LITERAL},
    {"first_time", FIELD_OPTIONAL},  {"last_time", FIELD_OPTIONAL},     {"alpha", FIELD_LITERAL},
    {"max_dist_m", FIELD_LITERAL},   {"format_version", FIELD_LITERAL},
};

static trajdb_status report(trajdb *db, const Request *request, Output *output, trajdb_error *error) {
    (void)request;
    trajdb_summary summary = {.size = sizeof summary};
    const trajdb_status status = trajdb_info(db, &summary, error);
    output->is_one_record = true;
    if (status == TRAJDB_OK)
        output_row(output,
                   (const char *[]){count_cell(summary.trajectories).text, count_cell(summary.points).text,
                                    count_cell(summary.words).text, time_cell(summary.first_time_us).text,
                                    time_cell(summary.last_time_us).text, number_cell(summary.alpha).text,
                                    number_cell(summary.max_dist_m).text,
                                    count_cell((uint64_t)summary.format_version).text});
    return status;
}

static int run(const Request *request) {
    return run_report(request, FIELDS, COUNT_OF(FIELDS), report);
}

const Command INFO = {
    "info",
    FOR_INFO,
    "",
    "Show the database's totals and its default alpha and max-dist",
    "  trajdb info\n"
    "  trajdb info --db ships.db --format json\n",
    run,
};
