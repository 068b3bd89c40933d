#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/report.h"

typedef struct Drawing {
    Report *report;
    const trajdb_pass *next;
    const trajdb_trajectory *drawn; // the last trajectory that was drawn whole
} Drawing;

// The stretch has the points that enclose it, but its two ends are moved to where it enters and exits.
static int draw_stretch(Report *report, const trajdb_pass *pass, const trajdb_cell *cells) {
    const trajdb_trajectory *whole = pass->trajectory;
    const size_t first = (size_t)pass->from_index;
    const size_t count = (size_t)(pass->to_index - pass->from_index) + 1;
    double *degrees = malloc(2 * count * sizeof *degrees);
    int64_t *times_us = malloc(count * sizeof *times_us);
    int stop = 1;
    if (degrees && times_us) {
        double *lat = memcpy(degrees, whole->lat + first, count * sizeof *degrees);
        double *lon = memcpy(degrees + count, whole->lon + first, count * sizeof *degrees);
        memcpy(times_us, whole->time_us + first, count * sizeof *times_us);
        lat[0] = pass->enter_lat, lon[0] = pass->enter_lon, times_us[0] = pass->enter_time_us;
        lat[count - 1] = pass->exit_lat, lon[count - 1] = pass->exit_lon,
                    times_us[count - 1] = pass->exit_time_us;
        const bool is_a_point = count == 2 && lat[0] == lat[1] && lon[0] == lon[1];
        const trajdb_trajectory stretch = {whole->id, count - is_a_point,      times_us,           lat,
                                           lon,       whole->keywords + first, whole->text + first};
        stop = draw_row(report, "pass", cells, &stretch);
    } else {
        report->output.failure = ENOMEM;
    }
    free(degrees);
    free(times_us);
    return stop;
}

static int draw_pass(void *context, const trajdb_cell *cells) {
    Drawing *drawing = context;
    const trajdb_pass *pass = drawing->next++;
    const bool is_new = pass->trajectory != drawing->drawn;
    drawing->drawn = pass->trajectory;
    return (is_new && draw_trajectory(drawing->report, "passer", pass->trajectory)) ||
           draw_stretch(drawing->report, pass, cells);
}

static int draw_passes(void *context, const trajdb_route_passes *passes) {
    Drawing drawing = {context, passes->passes, NULL};
    trajdb_rows rows = drawing.report->rows;
    rows.callback = draw_pass;
    rows.context = &drawing;
    return draw_trajectory(drawing.report, "route", passes->trajectory) ||
           trajdb_rows_of_passes(&rows, passes);
}

static trajdb_status work(trajdb *db, const Request *request, Report *report, trajdb_error *error) {
    const trajdb_queries routes = queries_of(request);
    trajdb_query_stats stats = {.size = sizeof stats};
    trajdb_query_options *options = request->settings->query;
    options->with_points = output_is_map(&report->output);
    const trajdb_status status =
        options->with_points
            ? trajdb_passes(db, &routes, options, draw_passes, report, &stats, error)
            : trajdb_passes(db, &routes, options, trajdb_rows_of_passes, &report->rows, &stats, error);
    return finish_report(report, request, status, &stats);
}

static int run(const Request *request) {
    if ((request->settings->query->route != NULL) + (request->ids.count > 0) +
            (request->query_paths.count > 0) !=
        1)
        return COMPLAIN(EXIT_USAGE, "passes needs --route 'LAT,LON ...'; or else --query ID or --queries "
                                    "FILE; or else --query-file FILE");
    return run_report(request, TRAJDB_RESULT_PASSES, NULL, work);
}

const Command PASSES = {
    "passes",
    TRAJDB_CALL_PASSES,
    "",
    "Find who went along a route or came near a place, and when",
    "  trajdb passes --route '30.17,32.5691 30.09,32.5709' --within 500m\n"
    "  trajdb passes --route 48.2037,16.3617 --within 50m --max-gap 10min\n"
    "  trajdb passes --query-file climb.gpx --within 30m --direction either -o map.html\n",
    run,
};
