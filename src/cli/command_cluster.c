#include "cli/report.h"

static int write_member(void *writer, const trajdb_member *member) {
    return trajdb_rows_of_members(row_writer_for(writer, member->trajectory), member);
}

static int write_medoid(void *writer, const trajdb_member *medoid) {
    return trajdb_rows_of_clusters(row_writer_for(writer, medoid->trajectory), medoid);
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    trajdb_query_stats stats = {.size = sizeof stats};
    RowWriter writer;
    row_writer_start(&writer, report, request, "member");
    const trajdb_query_options *options = request->settings->query;
    const trajdb_status status =
        request->settings->summary ? trajdb_cluster_summary(db, options, write_medoid, &writer, &stats, error)
                                   : trajdb_cluster(db, options, write_member, &writer, &stats, error);
    return finish_report(report, request, status, &stats);
}

static int run(const Request *request) {
    return run_report(request, request->settings->summary ? TRAJDB_RESULT_CLUSTERS : TRAJDB_RESULT_MEMBERS,
                      NULL, work);
}

const Command CLUSTER = {
    "cluster",
    TRAJDB_CALL_CLUSTER,
    "",
    "Find groups of similar trajectories, by HDBSCAN or with --threshold by DBSCAN",
    "  trajdb cluster --summary\n"
    "  trajdb cluster --measure frechet --min-size 5 -o lanes.html\n"
    "  trajdb cluster --measure frechet --threshold 300m --show type\n",
    run,
};
