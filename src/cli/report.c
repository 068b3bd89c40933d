#include "cli/report.h"

#include <inttypes.h>

#include "cli/console.h"
#include "cli/json.h"

int run_report_as(const Request *request, const Format *usual, const Field *fields, size_t field_count,
                  Report report) {
    Output output;
    int status = output_open(&output, request, usual);
    output.fields = fields;
    output.field_count = field_count;
    if (status == 0) {
        trajdb *db = NULL;
        trajdb_error error;
        trajdb_status outcome = trajdb_open(request->db_path, 0, console_observer(), &db, &error);
        if (outcome == TRAJDB_OK)
            outcome = report(db, request, &output, &error);
        trajdb_close(db);
        status = exit_status_for(outcome, &error);
    }
    return output_close(&output, status);
}

int run_report(const Request *request, const Field *fields, size_t field_count, Report report) {
    return run_report_as(request, NULL, fields, field_count, report);
}

trajdb_selection selection_of(const Request *request) {
    return (trajdb_selection){.size = sizeof(trajdb_selection),
                              .ids = (const char *const *)request->ids.items,
                              .id_count = request->ids.count,
                              .skip_damaged = request->skips_damaged,
                              .filter = &request->filter};
}

trajdb_status finish_query(const Request *request, trajdb_status status, const trajdb_query_stats *stats) {
    if (status != TRAJDB_OK || !request->wants_stats)
        return status;
    console_clear();
    fprintf(stderr, "{\"device\": \"%s\", \"device_name\": ", stats->device);
    write_json_string(stderr, stats->device_name);
    fprintf(
        stderr,
        ", \"kernel\": \"%s\", \"threads\": %" PRIu64 ", \"load_ms\": %.3f, \"query_ms\": %.3f, "
        "\"point_pairs\": %" PRIu64 ", \"point_pairs_scored\": %" PRIu64
        ", \"measure\": \"%s\", \"alpha\": %s, \"max_dist_m\": %s, \"eps_m\": %s, \"state\": \"%016" PRIx64
        "\"}\n",
        stats->kernel, stats->threads, stats->load_ms, stats->query_ms, stats->point_pairs,
        stats->point_pairs_scored, stats->measure, number_cell(stats->alpha).text,
        number_cell(stats->max_dist_m).text, number_cell(stats->eps_m).text, stats->state);
    return status;
}
