#include "cli/report.h"

static int write_outlier(void *writer, const trajdb_outlier *outlier) {
    return trajdb_rows_of_outliers(row_writer_for(writer, outlier->trajectory), outlier);
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    trajdb_query_stats stats = {.size = sizeof stats};
    RowWriter writer;
    row_writer_start(&writer, report, request, "outlier");
    const trajdb_status status =
        trajdb_outliers(db, request->settings->query, write_outlier, &writer, &stats, error);
    return finish_report(report, request, status, &stats);
}

static int run(const Request *request) {
    return run_report(request, TRAJDB_RESULT_OUTLIERS, NULL, work);
}

const Command OUTLIERS = {
    "outliers",
    TRAJDB_CALL_OUTLIERS,
    "",
    "Rank the trajectories by how unlike the rest they are, the most isolated first",
    "  trajdb outliers -k 20\n"
    "  trajdb outliers --measure frechet --neighbours 3 --same type -k 10 -o odd.html\n",
    run,
};
